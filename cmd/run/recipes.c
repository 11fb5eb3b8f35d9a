#include "cmd/run/recipes.h"

#include "os/programs/files.h"

/* Launchers such as Gradle's start their runtime only after some kilobytes of shell. */
enum { MOST_SCRIPT_BYTES = 65536 };

static Pattern *pattern_at(const json_t *object, const char *key)
{
    const char *expression = json_string_value(json_object_get(object, key));
    Error error = {0};
    Pattern *pattern = expression ? pattern_new(slice_of(expression), &error) : NULL;
    error_release(&error);
    return pattern;
}

void recipes_init(Recipes *recipes)
{
    json_t *document = document_parse_trusted(embedded_find(RECIPE_FILES, "runtimes.json"), NULL);
    *recipes = (Recipes){.document = document, .wrappers = pattern_at(document, "wrappers")};
    const json_t *rows = json_object_get(document, "runtimes");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i), *profilers = json_object_get(row, "profilers");
        Runtime runtime = {.name = json_string_value(json_object_get(row, "name")),
                           .programs = pattern_at(row, "programs"),
                           .subcommand = json_string_value(json_object_get(row, "subcommand")),
                           .signature = pattern_at(row, "signature"),
                           .helper_threads = pattern_at(row, "helper_threads"),
                           .appends = json_object_get(row, "appends"),
                           .fixed_time = pattern_at(row, "fixed_time"),
                           .fixed_work = json_string_value(json_object_get(row, "fixed_work"))};
        for (size_t j = 0; j < json_array_size(profilers); j++)
            VECTOR_PUSH(&runtime.profilers, json_string_value(json_array_get(profilers, j)));
        VECTOR_PUSH(&recipes->runtimes, runtime);
    }
}

void recipes_release(Recipes *recipes)
{
    for (size_t i = 0; i < recipes->runtimes.count; i++) {
        pattern_free(recipes->runtimes.items[i].programs);
        pattern_free(recipes->runtimes.items[i].signature);
        pattern_free(recipes->runtimes.items[i].helper_threads);
        pattern_free(recipes->runtimes.items[i].fixed_time);
        VECTOR_RELEASE(&recipes->runtimes.items[i].profilers);
    }
    VECTOR_RELEASE(&recipes->runtimes);
    pattern_free(recipes->wrappers);
    json_decref(recipes->document);
}

static const Runtime *runtime_named(const Recipes *recipes, Slice program, Slice next_word)
{
    for (size_t i = 0; i < recipes->runtimes.count; i++) {
        const Runtime *runtime = &recipes->runtimes.items[i];
        if (runtime->programs && pattern_matches(runtime->programs, slice_base_name(program)) &&
            (!runtime->subcommand || slice_is(next_word, runtime->subcommand)))
            return runtime;
    }
    return NULL;
}

/* exec "$JAVA_HOME/bin/java" -jar app.jar */
static Slice take_unquoted_word(Slice *rest)
{
    Slice word = slice_take_word(rest);
    while (slice_cut_prefix(&word, "\"") || slice_cut_prefix(&word, "'") || slice_cut_suffix(&word, "\"") ||
           slice_cut_suffix(&word, "'"))
        continue;
    return word;
}

static const Runtime *first_runtime_in(const Recipes *recipes, Slice line)
{
    const Runtime *runtime = NULL;
    while (line.size > 0 && !runtime) {
        Slice word = take_unquoted_word(&line), rest = line;
        runtime = runtime_named(recipes, word, take_unquoted_word(&rest));
    }
    return runtime;
}

static const Runtime *runtime_of_binary(const Recipes *recipes, Slice start)
{
    for (size_t i = 0; i < recipes->runtimes.count; i++) {
        const Runtime *runtime = &recipes->runtimes.items[i];
        if (runtime->signature && pattern_matches(runtime->signature, start))
            return runtime;
    }
    return NULL;
}

/* Its compiler's or its interpreter's; or for a shell script the last that it names, since what comes before is
 * set-up. */
static const Runtime *runtime_of_file(const Recipes *recipes, const char *path)
{
    Buffer text = {0};
    files_read_start(path, MOST_SCRIPT_BYTES, &text);
    Slice rest = buffer_slice(&text);
    bool is_script = slice_cut_prefix(&rest, "#!") || slice_ends(slice_of(path), ".sh");
    const Runtime *runtime =
        is_script ? first_runtime_in(recipes, slice_take_until(&rest, '\n')) : runtime_of_binary(recipes, rest);
    for (bool is_shell = is_script && !runtime; is_shell && rest.size > 0;) {
        Slice line = slice_trim(slice_take_until(&rest, '\n'));
        const Runtime *named = slice_starts(line, "#") ? NULL : first_runtime_in(recipes, line);
        runtime = named ? named : runtime;
    }
    buffer_release(&text);
    return runtime;
}

static const Runtime *runtime_of_word(const Recipes *recipes, Slice word, const char *folder)
{
    Buffer name = {0}, path = {0};
    buffer_add(&name, word);
    if (!files_find_program(buffer_text(&name), folder, &path)) {
        buffer_truncate(&path, 0);
        buffer_printf(&path, "%s/%s", slice_starts(word, "/") ? "" : folder, buffer_text(&name));
    }
    const Runtime *runtime = runtime_of_file(recipes, buffer_text(&path));
    buffer_release(&path);
    buffer_release(&name);
    return runtime;
}

static const Runtime *runtime_behind_wrapper(const Recipes *recipes, const TextVector *command, const char *folder)
{
    Buffer line = {0};
    for (size_t i = 1; i < command->count; i++)
        buffer_printf(&line, "%s ", command->items[i]);
    const Runtime *runtime = first_runtime_in(recipes, buffer_slice(&line));
    for (Slice rest = buffer_slice(&line); rest.size > 0 && !runtime;)
        runtime = runtime_of_word(recipes, take_unquoted_word(&rest), folder);
    buffer_release(&line);
    return runtime;
}

const Runtime *recipes_runtime_of(const Recipes *recipes, const TextVector *command, const char *folder)
{
    Slice program = slice_of(command->items[0]);
    const Runtime *runtime = runtime_named(recipes, program, slice_of(command->count > 1 ? command->items[1] : ""));
    if (!runtime)
        runtime = pattern_matches(recipes->wrappers, slice_base_name(program))
                      ? runtime_behind_wrapper(recipes, command, folder)
                      : runtime_of_word(recipes, program, folder);
    return runtime ? runtime : &VECTOR_LAST(&recipes->runtimes);
}
