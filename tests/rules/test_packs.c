#include "base/embedded.h"
#include "rules/labels.h"
#include "tests/support/profiles.h"

extern const Embedded BUILT_IN_PACKS[];

static void drop_examples(json_t *rules)
{
    for (size_t i = 0; i < json_array_size(rules); i++) {
        json_object_del(json_array_get(rules, i), "matches");
        json_object_del(json_array_get(rules, i), "spares");
    }
}

TEST(every_built_in_pack_loads_and_its_examples_hold)
{
    size_t count = 0;
    for (const Embedded *file = BUILT_IN_PACKS; file->name; file++, count++) {
        Error error = {0};
        Rulebook book = {0};
        Pack *pack = pack_new(document_parse(file->content, &error), &error);
        if (!pack || !rulebook_check_examples(&book, pack, &error))
            fail_msg("%s: %s", file->name, error_text(&error));
        assert_true(pack->traits.title || pack_is_for(pack, RUNTIME_ANY));
        for (size_t i = 0; i < pack->rules.count; i++)
            assert_true(!pack->rules.items[i].runtime || rulebook_knows(&book, pack->rules.items[i].runtime));
        json_t *quickly_parsed = document_parse_trusted(file->content, NULL);
        assert_true(json_equal(quickly_parsed, pack->document));
        drop_examples(json_object_get(quickly_parsed, "rules"));
        drop_examples(json_object_get(quickly_parsed, "lines"));
        assert_true(json_equal(rulebook_built_in(&book, pack->runtime)->document, quickly_parsed));
        json_decref(quickly_parsed);
        pack_free(pack);
        rulebook_release(&book);
    }
    assert_true(count > 0);
}

/* Apostrophes stand for quotes. */
static bool add_pack(Rulebook *book, const char *text, Error *error)
{
    Buffer json = {0};
    for (; *text; text++)
        buffer_add_byte(&json, (char)(*text == '\'' ? '"' : *text));
    bool ok = rulebook_add_text(book, buffer_slice(&json), error);
    buffer_release(&json);
    return ok;
}

TEST(a_bad_pack_is_refused_with_its_rule_and_reason)
{
    static const char *const CASES[][2] = {
        {"[]", "must be a JSON object"},
        {"{'version': 1,\n}", "line 2 is not valid JSON"},
        {"{}", "add \"version\": 1"},
        {"{'version': 2}", "upgrade flamelint"},
        {"{'version': 1, 'rule': []}", "unknown key \"rule\"; the nearest known one is \"rules\""},
        {"{'version': 1, 'runtime': 'pyton'}", "\"python\""},
        {"{'version': 1, 'rules': [{'id': 'x', 'name': 'a', 'runtime': 'lua'}]}", "needs a \"title\""},
        {"{'version': 1, 'rules': {}}", "must be a list"},
        {"{'version': 1, 'rules': [{'name': 'a'}]}", "rule 1: it has no \"id\""},
        {"{'version': 1, 'rules': [{'id': 'x'}]}", "rule \"x\": it matches nothing"},
        {"{'version': 1, 'rules': [{'id': 'x', 'name': 3}]}", "rule \"x\": \"name\" must be a string"},
        {"{'version': 1, 'rules': [{'id': 'x', 'name_regex': '('}]}", "not a regular expression"},
        {"{'version': 1, 'rules': [{'id': 'x', 'name': 'a', 'does': 'slq'}]}", "unknown role \"slq\""},
        {"{'version': 1, 'rules': [{'id': 'x', 'name': 'a', 'leaf': 'yes'}]}", "true or false"},
        {"{'version': 1, 'rules': [{'id': 'x', 'name': 'a', 'waste': {'analyzer': 'comb'}}]}",
         "\"waste\": it has no \"strategy\""},
        {"{'version': 1, 'rules': [{'id': 'x', 'name': 'a'}, {'id': 'x', 'name': 'b'}]}", "the same id"},
        {"{'version': 1, 'rules': [{'id': 'x', 'name': 'a', 'matches': [['b']]}]}", "does not match its example \"b\""},
        {"{'version': 1, 'rules': [{'id': 'x', 'name': 'a', 'spares': [['a']]}]}", "should spare"},
        {"{'version': 1, 'rules': [{'id': 'x', 'name': 'a', 'spares': ['a']}]}", "[name, file, module]"},
        {"{'version': 1, 'roots': [{'origin': 'stdlib'}]}", "root 1: it has no \"regex\""},
        {"{'version': 1, 'markers': [{'name': 'q', 'is': 'query'}]}", "marker 1"},
        {"{'version': 1, 'markers': [{'name': 'q', 'is': 'sql', 'skip': 'a'}]}", "\"skip\" must be an object"},
        {"{'version': 1, 'lines': [{'id': 'x', 'regex': 'a'}]}", "line rule \"x\": it has no \"what\""},
        {"{'version': 1, 'lines': [{'id': 'x', 'regex': 'a', 'unless': 'b', 'what': 'w', 'advice': 'c', 'strategy': "
         "'dont-do-it', 'matches': ['ab']}]}",
         "does not match its example \"ab\""},
        {"{'version': 1, 'rules': [{'id': 'x', 'name': 'a', 'waste': {'analyzer': 'comb', 'strategy': 'dont-do-it', "
         "'advice': 'c', 'avoidable': true}}]}",
         "goes with the analyzer"},
        {"{'version': 1, 'rules': [{'id': 'x', 'name': 'a', 'waste': {'analyzer': 'comb', 'strategy': 'dont-do-it', "
         "'advice': 'c', 'throws': true}}]}",
         "\"throws\" goes with the analyzer"},
        {"{'version': 1, 'advice': {'jit': 'x'}}", "\"jit-map\""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Rulebook book = {0};
        Error error = {0};
        assert_false(add_pack(&book, CASES[i][0], &error));
        assert_contains(error_text(&error), CASES[i][1]);
        error_release(&error);
        rulebook_release(&book);
    }
}

TEST(a_rule_needs_every_subject_that_it_mentions)
{
    Rulebook book = {0};
    Error error = {0};
    if (!add_pack(
            &book,
            "{'version': 1, 'roots': [{'regex': '/opt/'}], 'rules': ["
            "{'id': 'x', 'name': 'get', 'name_regex': '^fetch', 'file_prefix': 'db/', 'module_suffix': '.so',"
            " 'matches': [['get', '/opt/db/a', '/l/a.so'], ['fetch_all', 'db/b', 'b.so']],"
            " 'spares': [['gets', 'db/a', 'a.so'], ['get', 'x/db/a', 'a.so'], ['get', 'db/a']]},"
            "{'id': 'y', 'name_suffix': '#run', 'file': '', 'matches': [['A#run']], 'spares': [['A#run', 'a']]}]}",
            &error))
        fail_msg("%s", error_text(&error));
    rulebook_release(&book);
}

TEST(plain_names)
{
    static const char *const CASES[][2] = {
        {"void std::vector<int, std::allocator<int> >::push_back<int>", "std::vector::push_back"},
        {"unsigned long ns::(anonymous namespace)::count<char>", "ns::(anonymous namespace)::count"},
        {"std::operator<< <char>", "std::operator<< <char>"},
        {"<a::Type<T> as b::Trait>::run", "a::Type::run"},
        {"<&mut T as b::Trait<u8>>::run", "b::Trait::run"},
        {"<a::Type<fn() -> u8>>::run::<T>", "a::Type::run"},
        {"__GI___libc_malloc", "malloc"},
    };
    Rulebook book = {0};
    PackList packs = {0};
    Buffer name = {0};
    rulebook_list_packs(&book, RUNTIME_NATIVE, false, &packs);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        subjects_plain_name(&packs, slice_of(CASES[i][0]), &name);
        assert_string_equal(buffer_text(&name), CASES[i][1]);
    }
    buffer_release(&name);
    VECTOR_RELEASE(&packs);
    rulebook_release(&book);
}

static void assert_first_party(const char *folded, const char *app, const char *runtime, const char *expected)
{
    Profile profile = profile_from_text(folded);
    Rulebook book = {0};
    Labels labels;
    Error error = {0};
    assert_true(pattern_list_add(&book.app, &(TextVector){&app, app != NULL, 0}, &error));
    labels_init(&labels, &profile, &book);
    Buffer names = {0};
    for (FunctionId id = 0; id < profile.functions.count; id++)
        if (labels_first_party(&labels, id))
            buffer_printf(&names, "%s%s", names.size ? " " : "", profile_function_name(&profile, id).data);
    assert_string_equal(labels.runtime, runtime);
    assert_string_equal(buffer_text(&names), expected);
    buffer_release(&names);
    labels_release(&labels);
    rulebook_release(&book);
    profile_release(&profile);
}

TEST(first_party_code_is_told_from_libraries_with_no_flag)
{
    static const char PYTHON[] =
        "get (django/views.py:1);cart (shop/views.py:2);tax (vat/rates.py:3);dumps (json/__init__.py:4) 1\n";
    assert_first_party(PYTHON, NULL, "python", "cart tax");
    assert_first_party(PYTHON, "^shop/|^dumps$", "python", "cart dumps");
    assert_first_party("call - /usr/lib/ruby/gems/3.1.0/gems/rack-3.0.0/lib/rack.rb:1;total - /app/cart.rb:2;each [c "
                       "function] - (unknown) 1\n",
                       NULL, "ruby", "total");
    assert_first_party("runtime.main;main.main;shop/cart.Total;net/http.Get;strconv.Itoa 1\n", NULL, "go",
                       "main.main shop/cart.Total");
    assert_first_party("start_thread;java/lang/Thread.run;shop/Cart.total;org/hibernate/Session.get 1\n", NULL, "jvm",
                       "shop.Cart.total");
    assert_first_party("_start;main;shop::total;std::sort<int*>;malloc 1\n", NULL, "native", "main shop::total");
    assert_first_party("/srv/index.php;Illuminate\\Routing\\Route::run;cart_total;App\\Tax::rate 1\n", NULL, "php",
                       "/srv/index.php cart_total App\\Tax::rate");
    assert_first_party("serve;total;tax 1\n", NULL, "unknown", "serve total tax");
}

TEST(a_pack_with_a_title_adds_a_runtime)
{
    Rulebook book = {0};
    Error error = {0};
    assert_true(
        add_pack(&book,
                 "{'version': 1, 'runtime': 'lua', 'title': 'Lua', 'bare_names': true, 'shorten': '^app[.]', 'rules': ["
                 "{'id': 'own', 'name_prefix': 'ngx.', 'runtime': 'lua', 'origin': 'stdlib'},"
                 "{'id': 'nap', 'name': 'ngx.sleep', 'does': 'sleep'}]}",
                 &error));
    Profile profile = profile_from_text("app.cart;ngx.sleep 1\n");
    Labels labels;
    Buffer name = {0};
    labels_init(&labels, &profile, &book);
    labels_short_name(&labels, 0, &name);
    assert_string_equal(labels.runtime, "lua");
    assert_string_equal(labels.traits.title, "Lua");
    assert_string_equal(buffer_text(&name), "cart");
    assert_true(labels_has_role(&labels, 1, ROLE_SLEEP) && !labels_first_party(&labels, 1));
    buffer_release(&name);
    labels_release(&labels);
    profile_release(&profile);
    rulebook_release(&book);
}

TEST(a_qualified_name_matches_rules_on_its_last_part)
{
    Rulebook book = {0};
    Error error = {0};
    if (!add_pack(&book,
                  "{'version': 1, 'runtime': 'python', 'rules': [{'id': 'x', 'name': 'wait', "
                  "'matches': [['wait', 'a.py'], ['Gate.wait', 'a.py'], ['f.<locals>.Gate.wait', 'a.py']],"
                  "'spares': [['wait.inner', 'a.py'], ['Gate.await', 'a.py'], ['Gate.wait']]}]}",
                  &error))
        fail_msg("%s", error_text(&error));
    rulebook_release(&book);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_built_in_pack_loads_and_its_examples_hold),
        cmocka_unit_test(a_bad_pack_is_refused_with_its_rule_and_reason),
        cmocka_unit_test(a_rule_needs_every_subject_that_it_mentions),
        cmocka_unit_test(plain_names),
        cmocka_unit_test(a_pack_with_a_title_adds_a_runtime),
        cmocka_unit_test(a_qualified_name_matches_rules_on_its_last_part),
        cmocka_unit_test(first_party_code_is_told_from_libraries_with_no_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
