/* From bytes to a rendered report, with no file in between. */
#include "api/flamelint.h"
#include "tests/support/testing.h"

static const char BEFORE[] = "main (app/main.py:3);total (app/cart.py:2) 7000\n"
                             "main (app/main.py:4);draw (app/page.py:9) 1500\n"
                             "main (app/main.py:5);send (app/mail.py:9) 1500\n";
static const char CART_SOURCE[] = "def total(items):\n    return sum(price(i) for i in items)\n";
static const char HEAP[] =
    "{\"mode\":\"object\",\"missed_samples\":0,\"frames\":{\"1\":{\"name\":\"a\"}},\"raw\":[1,1,5000]}";

typedef struct {
    Flamelint *flamelint;
    Options options;
    Buffer report;
    Error error;
    size_t memory_before;
} Client;

static int open_client(void **state)
{
    Client *client = *state = memory_zeroed(1, sizeof *client);
    client->memory_before = memory_in_use();
    client->flamelint = flamelint_open();
    options_init(&client->options);
    return 0;
}

static int close_client(void **state)
{
    Client *client = *state;
    flamelint_close(client->flamelint);
    options_release(&client->options);
    buffer_release(&client->report);
    error_release(&client->error);
    bool has_leaked = memory_in_use() != client->memory_before;
    memory_free(client);
    return has_leaked;
}

/* In place of any that was set before. A NULL name sets none. */
static void set_only_option(Client *client, const char *name, const char *value)
{
    options_release(&client->options);
    options_init(&client->options);
    assert_true(!name || options_set(&client->options, options_find(name), value, &client->error));
    assert_true(flamelint_set_options(client->flamelint, &client->options, &client->error));
}

static void add(Client *client, InputSet set, const char *name, const char *text)
{
    assert_true(flamelint_add_bytes(client->flamelint, set, name, slice_of(text), &client->error));
}

static const char *report(Client *client, const Question *question, const char *subject, const char *output)
{
    buffer_truncate(&client->report, 0);
    if (!flamelint_ask(client->flamelint, question, subject, &client->error) ||
        !flamelint_render(client->flamelint, &(Display){.output = output}, &client->report, &client->error))
        fail_msg("%s", error_text(&client->error));
    return buffer_text(&client->report);
}

static void bytes_become_a_report_in_any_output(void **state)
{
    Client *client = *state;
    add(client, INPUTS_MERGED, "my cpu.txt", BEFORE);
    const char *markdown = report(client, &QUESTION_DIAGNOSIS, NULL, "markdown");
    assert_contains(markdown, "`total` (`app/cart.py:2`)");
    assert_contains(markdown, " 'my cpu.txt'`");
    assert_contains(report(client, &QUESTION_DIAGNOSIS, NULL, "sarif"), "\"ruleId\": \"hotspot\"");
    assert_contains(report(client, &QUESTION_TOP, NULL, "text"), "draw");
    assert_contains(report(client, &QUESTION_DETAILS, "draw", "json"), "app/page.py");
    assert_contains(report(client, &QUESTION_EXPLANATION, "hotspot", "markdown"), "hotspot");
    set_only_option(client, "to", "folded");
    assert_contains(report(client, &QUESTION_CONVERSION, NULL, "text"), " 7000\n");
}

static size_t pull_one_byte(Stream *stream, char *into, size_t capacity)
{
    (void)capacity;
    *into = ((const char *)stream->state)[stream->pulled];
    return *into != '\0';
}

static void a_stream_is_read_as_bytes_are(void **state)
{
    Client *client = *state;
    assert_true(
        flamelint_add_stream(client->flamelint, INPUTS_MERGED, "cpu", pull_one_byte, (void *)BEFORE, &client->error));
    assert_contains(report(client, &QUESTION_TOP, NULL, "markdown"), "10,000 samples");
}

static void one_load_answers_under_other_filters(void **state)
{
    Client *client = *state;
    add(client, INPUTS_MERGED, "cpu", BEFORE);
    add(client, INPUTS_MERGED, "objects", HEAP);
    Buffer plain = {0};
    buffer_add_text(&plain, report(client, &QUESTION_DIAGNOSIS, NULL, "json"));
    set_only_option(client, "focus", "draw");
    assert_lacks(report(client, &QUESTION_DIAGNOSIS, NULL, "json"), "cart.py");
    assert_contains(buffer_text(&client->report), "inputs-left-out");
    set_only_option(client, "app", "^main$");
    assert_string_not_equal(report(client, &QUESTION_DIAGNOSIS, NULL, "json"), buffer_text(&plain));
    set_only_option(client, "fail-on", "any");
    report(client, &QUESTION_DIAGNOSIS, NULL, "json");
    assert_true(flamelint_gate_failed(client->flamelint));
    set_only_option(client, NULL, NULL);
    assert_string_equal(report(client, &QUESTION_DIAGNOSIS, NULL, "json"), buffer_text(&plain));
    buffer_release(&plain);
}

static bool resolve_cart(void *context, Slice path, Buffer *resolved)
{
    (void)context;
    if (!slice_is(path, "app/cart.py"))
        return false;
    buffer_truncate(resolved, 0);
    buffer_add(resolved, path);
    return true;
}

static void list_cart(void *context, StringTable *paths)
{
    (void)context;
    string_table_add(paths, slice_of("app/cart.py"));
}

static bool read_cart(void *context, const char *resolved, Buffer *text)
{
    (void)context, (void)resolved;
    buffer_add_text(text, CART_SOURCE);
    return true;
}

static void source_comes_from_a_provider(void **state)
{
    Client *client = *state;
    add(client, INPUTS_MERGED, "cpu", BEFORE);
    flamelint_set_source(client->flamelint,
                         (SourceProvider){.resolve = resolve_cart, .list = list_cart, .read = read_cart}, false);
    assert_contains(report(client, &QUESTION_DIAGNOSIS, NULL, "markdown"), "return sum(price(i) for i in items)");
}

static void accepted_findings_go_back_to_the_client(void **state)
{
    Client *client = *state;
    assert_true(flamelint_set_settings(client->flamelint, "s", slice_of("{\"fail_on\": [\"any\"]}"), &client->error));
    add(client, INPUTS_MERGED, "cpu", BEFORE);
    report(client, &QUESTION_DIAGNOSIS, NULL, "json");
    assert_true(flamelint_gate_failed(client->flamelint) && !flamelint_settings_changed(client->flamelint));
    set_only_option(client, "accept-all", NULL);
    report(client, &QUESTION_DIAGNOSIS, NULL, "json");
    assert_true(!flamelint_gate_failed(client->flamelint) && flamelint_settings_changed(client->flamelint));
    flamelint_write_settings(client->flamelint, &client->report);
    assert_contains(buffer_text(&client->report), "Accepted with --accept-all");
}

static void two_sides_are_compared(void **state)
{
    Client *client = *state;
    Buffer base = {0};
    for (int i = 0; i < 10; i++)
        buffer_printf(&base, "main;step_%d 1000\n", i);
    add(client, INPUTS_BASE, "base", buffer_text(&base));
    buffer_add_text(&base, "main;added 9000\n");
    add(client, INPUTS_HEAD, "head", buffer_text(&base));
    buffer_release(&base);
    assert_contains(report(client, &QUESTION_COMPARISON, NULL, "markdown"), "`added`");
    assert_true(flamelint_gate_failed(client->flamelint));
}

static void assert_error(Client *client, bool ok, const char *cause)
{
    assert_false(ok);
    assert_contains(error_text(&client->error), cause);
    error_release(&client->error);
}

static void a_failure_leaves_the_context_usable(void **state)
{
    Client *client = *state;
    Flamelint *flamelint = client->flamelint;
    Error *error = &client->error;
    const Question *const QUESTIONS[] = {&QUESTION_DIAGNOSIS, &QUESTION_TOP, &QUESTION_DETAILS, &QUESTION_COMPARISON};
    for (size_t i = 0; i < COUNT_OF(QUESTIONS); i++)
        assert_error(client, flamelint_ask(flamelint, QUESTIONS[i], "main", error), "no profile");
    assert_error(client, flamelint_add_bytes(flamelint, INPUTS_MERGED, "a", slice_of("Words."), error), "a: it is not");
    assert_error(client, flamelint_set_settings(flamelint, "s", slice_of("{"), error), "s: line 1");
    assert_error(client, flamelint_add_rules(flamelint, "r", slice_of("[]"), error), "r: it must be");
    assert_error(client, flamelint_check_output(&QUESTION_TOP, "sarif", error), "cannot write sarif");
    add(client, INPUTS_MERGED, "cpu", BEFORE);
    assert_error(client, flamelint_ask(flamelint, &QUESTION_DETAILS, "hotspot-00000000", error), "no finding");
    assert_contains(report(client, &QUESTION_TOP, NULL, "markdown"), "`total`");
}

#define CLIENT_TEST(name) cmocka_unit_test_setup_teardown(name, open_client, close_client)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLIENT_TEST(bytes_become_a_report_in_any_output),     CLIENT_TEST(a_stream_is_read_as_bytes_are),
        CLIENT_TEST(one_load_answers_under_other_filters),    CLIENT_TEST(source_comes_from_a_provider),
        CLIENT_TEST(accepted_findings_go_back_to_the_client), CLIENT_TEST(two_sides_are_compared),
        CLIENT_TEST(a_failure_leaves_the_context_usable)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
