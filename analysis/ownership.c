#include "analysis/ownership.h"

#include <math.h>

#include "analysis/source/definition.h"
#include "base/path.h"
#include "base/tables/tally.h"

/* A smaller package is not looked for in the checkout: it would change no finding. */
static const double NOTICEABLE_PACKAGE = 0.05;
/* An installed package is the checkout's when this much of its files are there. An application may hold a few files of
 * the same names, to patch it. */
static const double MOST_FILES = 0.5;
/* A `main` or a test shows whose program it is when it has this much of the profile beneath it; a server's launcher,
 * which only waits, does not. */
static const double DRIVEN_SHARE = 0.2;
/* It is then a mere driver of the package that does this much of that work, with no first-party code in between. */
static const double DRIVEN_PACKAGE = 0.6;
/* The package is narrowed to the longest name that keeps this much of it: org.apache is many projects. */
static const double NEARLY_ALL = 0.9;

/* Of an executable's costliest functions, so many are looked for, and so many must be found: one name may be chance. */
enum { MOST_PROBED = 8, LEAST_DEFINED = 3 };
enum { LEAST_COMMON_FOLDERS = 2 }; /* /home or /srv alone is no project */

typedef struct {
    Inference *inference;
    Labels *labels;
    const Profile *profile;
    const Attributions *attributions;
    const Metric *metric;
    const FunctionId *innermost; /* by StackId: the deepest dependency beneath the owner, or NONE */
    double whole;
} Inferrer;

static void adopt(Inferrer *inferrer, FunctionId function, Slice package)
{
    labels_adopt(inferrer->labels, function);
    string_table_add(&inferrer->inference->packages, package);
}

static bool is_named_library(const Inferrer *inferrer, FunctionId function)
{
    const Label *label = &inferrer->labels->functions[function];
    return label->origin == ORIGIN_DEPENDENCY && label->by_prefix;
}

static Slice package_of(const Inferrer *inferrer, FunctionId function)
{
    return inferrer->labels->functions[function].package;
}

/* --- By the checkout. --- */

/* A virtual environment or a vendor folder in the checkout holds libraries all the same. */
static bool is_installed_path(const Inferrer *inferrer, FunctionId function, const Buffer *path)
{
    Buffer absolute = {0};
    buffer_printf(&absolute, "/%s", buffer_text(path));
    const PackList *packs = &inferrer->labels->packs[inferrer->labels->functions[function].runtime];
    bool is_installed = subjects_root_file(packs, buffer_slice(&absolute)).origin != ORIGIN_NONE;
    buffer_release(&absolute);
    return is_installed;
}

static bool is_in_checkout(const Inferrer *inferrer, Checkout *checkout, FunctionId function)
{
    Buffer path = {0};
    bool found = checkout_find_library(checkout, labels_rooted_file(inferrer->labels, function).path,
                                       profile_function_name(inferrer->profile, function), &path) &&
                 !is_installed_path(inferrer, function, &path);
    buffer_release(&path);
    return found;
}

/* What says which file a function is in: its path, or else its class. */
static Slice home_of(const Profile *profile, FunctionId function)
{
    Slice file = profile_function_file(profile, function), name = profile_function_name(profile, function);
    return slice_base_name(file).size < file.size ? file : slice_head(name, slice_find_last_byte(name, '.'));
}

/* The longest dotted start that the functions' classes share, where that says more than their package does. */
static Slice name_together(const Inferrer *inferrer, const IdVector *functions, Slice package)
{
    Slice shared = functions->count ? home_of(inferrer->profile, functions->items[0]) : package;
    for (size_t i = 0; i < functions->count; i++) {
        Slice home = home_of(inferrer->profile, functions->items[i]);
        while (shared.size > 0 && !(home.size > shared.size && home.data[shared.size] == '.' &&
                                    slice_equal(slice_head(home, shared.size), shared))) {
            size_t dot = slice_find_last_byte(shared, '.');
            shared = slice_head(shared, dot == NOT_FOUND ? 0 : dot);
        }
    }
    bool is_class = slice_find_byte(shared, '/') == NOT_FOUND;
    return is_class && slice_equal(slice_head(shared, package.size), package) ? shared : package;
}

static void adopt_from_checkout(Inferrer *inferrer, Checkout *checkout, Slice package)
{
    StringTable homes = {0};
    VECTOR(bool) is_found = {0};
    IdVector found = {0};
    size_t found_homes = 0;
    for (FunctionId id = 0; id < inferrer->profile->functions.count; id++) {
        if (inferrer->labels->functions[id].origin != ORIGIN_DEPENDENCY ||
            !slice_equal(package_of(inferrer, id), package))
            continue;
        StringId home = string_table_add(&homes, home_of(inferrer->profile, id));
        if (home >= is_found.count) {
            VECTOR_PUSH(&is_found, is_in_checkout(inferrer, checkout, id));
            found_homes += VECTOR_LAST(&is_found);
        }
        if (is_found.items[home])
            VECTOR_PUSH(&found, id);
    }
    Slice name = name_together(inferrer, &found, package);
    for (size_t i = 0; i < found.count; i++) {
        if (is_named_library(inferrer, found.items[i]) || (double)found_homes >= MOST_FILES * (double)is_found.count) {
            adopt(inferrer, found.items[i], name);
            inferrer->inference->by_checkout = true;
        }
    }
    VECTOR_RELEASE(&found);
    VECTOR_RELEASE(&is_found);
    string_table_release(&homes);
}

static void infer_from_checkout(Inferrer *inferrer, Checkout *checkout)
{
    StringTable names = {0};
    Tally packages = {0};
    uint32_t *numbers = memory_nones(inferrer->profile->functions.count, sizeof *numbers);
    for (size_t i = 0; i < inferrer->metric->samples.count; i++) {
        const Sample *sample = &inferrer->metric->samples.items[i];
        FunctionId function = sample->stack == NONE ? NONE : inferrer->innermost[sample->stack];
        if (function == NONE)
            continue;
        if (numbers[function] == NONE)
            numbers[function] = string_table_add(&names, package_of(inferrer, function));
        tally_add(&packages, numbers[function], fabs(sample->value));
    }
    /* Each name was tallied as it was added, so the two are numbered alike. */
    for (StringId id = 0; id < names.strings.count; id++) {
        Slice package = string_table_get(&names, id);
        if (package.size > 0 && packages.weights.items[id] >= NOTICEABLE_PACKAGE * inferrer->whole)
            adopt_from_checkout(inferrer, checkout, package);
    }
    memory_free(numbers);
    tally_release(&packages);
    string_table_release(&names);
}

/* The executable that the samples mostly end in, if no code at all is first-party; else NO_STRING. */
static StringId find_unowned_executable(const Inferrer *inferrer, TallyRows *leaves)
{
    Tally functions = {0};
    for (size_t i = 0; i < inferrer->metric->samples.count; i++) {
        const Sample *sample = &inferrer->metric->samples.items[i];
        if (attribution_owner(inferrer->attributions, sample->stack) != NONE) {
            tally_release(&functions);
            return NO_STRING;
        }
        if (sample->stack != NONE)
            tally_add(&functions, profile_function_at(inferrer->profile, sample->stack), fabs(sample->value));
    }
    tally_rank(&functions, leaves);
    tally_release(&functions);
    const Function *top = leaves->count > 0 ? &inferrer->profile->functions.items[leaves->items[0].key] : NULL;
    return top && top->file == NO_STRING && !(top->flags & FUNCTION_KERNEL) ? top->module : NO_STRING;
}

/* The packs call an interpreter a runtime, but its own maintainers have its functions in their checkout. */
static void infer_from_definitions(Inferrer *inferrer, Checkout *checkout)
{
    const Profile *profile = inferrer->profile;
    TallyRows leaves = {0};
    StringId module = find_unowned_executable(inferrer, &leaves);
    size_t probed = 0, found = 0;
    for (size_t i = 0; module != NO_STRING && i < leaves.count && probed < MOST_PROBED; i++) {
        FunctionId id = (FunctionId)leaves.items[i].key;
        if (profile->functions.items[id].module != module)
            continue;
        probed++;
        found += definition_exists(checkout, &inferrer->labels->packs[inferrer->labels->functions[id].runtime],
                                   profile_function_name(profile, id));
    }
    bool is_there = found >= LEAST_DEFINED && (double)found >= MOST_FILES * (double)probed;
    for (FunctionId id = 0; is_there && id < profile->functions.count; id++)
        if (profile->functions.items[id].module == module && !slice_starts(profile_function_name(profile, id), "_"))
            adopt(inferrer, id, slice_base_name(profile_string(profile, module)));
    inferrer->inference->by_checkout |= is_there;
    VECTOR_RELEASE(&leaves);
}

/* --- By paths. --- */

static size_t count_folders(Slice folder)
{
    slice_cut_prefix(&folder, "/");
    slice_cut_suffix(&folder, "/");
    return path_count_parts(folder);
}

static Slice deepest_shared_folder(Slice file, const StringTable *own_folders)
{
    Slice folder = path_folder(file);
    while (folder.size > 0 && string_table_find(own_folders, folder) == NONE)
        folder = path_folder_above(folder);
    return folder;
}

/* A file is in the user's project, unless the deepest folder that they share is above the one named for the package:
 *
 *     example.com/acme/router/tree.go    example.com/acme/router/cmd/demo/main.go      one project
 *     /go/src/example.com/acme/router/tree.go    /go/src/example.com/shop/main.go      two */
static bool is_in_project(Slice file, Slice package, Slice folder)
{
    size_t at = slice_find(file, package);
    return count_folders(folder) >= LEAST_COMMON_FOLDERS && (at == NOT_FOUND || at + package.size <= folder.size);
}

/* A pack may know a library by no package, or only by its publisher, example.com/acme. The shared folder names it. */
static Slice name_project(Slice package, Slice folder)
{
    if (package.size == 0)
        return slice_base_name(slice_head(folder, folder.size - 1));
    size_t at = slice_find(folder, package);
    Slice rest = slice_from(folder, at == NOT_FOUND ? folder.size : at + package.size);
    if (!slice_cut_prefix(&rest, "/") || rest.size == 0)
        return package;
    return slice_head(slice_from(folder, at), package.size + 1 + slice_take_until(&rest, '/').size);
}

/* A library that is known only by name, and is not installed, lies beside the user's own files or tests. */
static void infer_from_paths(Inferrer *inferrer)
{
    const Profile *profile = inferrer->profile;
    StringTable own_folders = {0};
    for (FunctionId id = 0; id < profile->functions.count; id++)
        if (labels_first_party(inferrer->labels, id) ||
            (is_named_library(inferrer, id) && labels_has_role(inferrer->labels, id, ROLE_TEST)))
            path_add_folders(&own_folders, profile_function_file(profile, id));
    for (FunctionId id = 0; id < profile->functions.count; id++) {
        if (!is_named_library(inferrer, id))
            continue;
        Slice file = profile_function_file(profile, id), package = package_of(inferrer, id);
        Slice folder = deepest_shared_folder(file, &own_folders);
        if (is_in_project(file, package, folder))
            adopt(inferrer, id, name_project(package, folder));
    }
    string_table_release(&own_folders);
}

/* --- By what `main` or a test drives. --- */

/* By StackId: the deepest `main` or test on it, or NONE. */
static FunctionId *find_drivers(const Inferrer *inferrer)
{
    FunctionId *drivers = memory_alloc(profile_stack_count(inferrer->profile), sizeof *drivers);
    for (StackId stack = 0; stack < profile_stack_count(inferrer->profile); stack++) {
        profile_look_ahead(inferrer->profile, stack, drivers, sizeof *drivers);
        StackId caller = profile_caller(inferrer->profile, stack);
        FunctionId function = profile_function_at(inferrer->profile, stack);
        drivers[stack] = caller == NONE ? NONE : drivers[caller];
        bool is_being_loaded = roles_have(attribution_context(inferrer->attributions, stack)->stack, ROLE_START_UP);
        if (labels_is_driver(inferrer->labels, function) && !is_being_loaded)
            drivers[stack] = function;
    }
    return drivers;
}

/* The driver is of the same package, or the library is linked into the same executable. */
static bool belongs_with(const Inferrer *inferrer, FunctionId library, FunctionId driver)
{
    const Function *functions = inferrer->profile->functions.items;
    if (!is_named_library(inferrer, library))
        return false;
    if (is_named_library(inferrer, driver))
        return slice_equal(package_of(inferrer, library), package_of(inferrer, driver));
    return functions[driver].module != NO_STRING && functions[driver].module == functions[library].module;
}

static double weigh_named(const Inferrer *inferrer, const Tally *functions, Slice prefix)
{
    double weight = 0;
    for (size_t i = 0; i < functions->weights.count; i++) {
        Slice name = profile_function_name(inferrer->profile, (FunctionId)functions->keys.keys.items[i]);
        weight += slice_equal(slice_head(name, prefix.size), prefix) ? functions->weights.items[i] : 0;
    }
    return weight;
}

/* The longest start of the driver's dotted name that nearly all of the work shares. */
static Slice narrow_package(const Inferrer *inferrer, FunctionId driver, const Tally *work)
{
    Slice name = profile_function_name(inferrer->profile, driver), prefix = slice_head(name, 0);
    for (size_t size = 1; size <= name.size; size++)
        if (name.data[size - 1] == '.' &&
            weigh_named(inferrer, work, slice_head(name, size)) >= NEARLY_ALL * work->total)
            prefix = slice_head(name, size);
    return prefix;
}

static void adopt_driven(Inferrer *inferrer, FunctionId driver, const Tally *work)
{
    Slice prefix = narrow_package(inferrer, driver, work);
    IdVector adopted = {0};
    for (FunctionId id = 0; id < inferrer->profile->functions.count; id++)
        if (belongs_with(inferrer, id, driver) &&
            slice_equal(slice_head(profile_function_name(inferrer->profile, id), prefix.size), prefix))
            VECTOR_PUSH(&adopted, id);
    slice_cut_suffix(&prefix, ".");
    for (size_t i = 0; i < adopted.count; i++)
        adopt(inferrer, adopted.items[i], prefix.size ? prefix : package_of(inferrer, adopted.items[i]));
    VECTOR_RELEASE(&adopted);
}

static void infer_from_drivers(Inferrer *inferrer)
{
    FunctionId *drivers = find_drivers(inferrer);
    Tally driven = {0}, work = {0}, busiest = {0};
    for (size_t i = 0; i < inferrer->metric->samples.count; i++) {
        const Sample *sample = &inferrer->metric->samples.items[i];
        FunctionId driver = sample->stack == NONE ? NONE : drivers[sample->stack];
        if (driver == NONE)
            continue;
        tally_add(&driven, driver, fabs(sample->value));
        FunctionId owner = attribution_owner(inferrer->attributions, sample->stack);
        FunctionId library = inferrer->innermost[sample->stack];
        if ((owner == NONE || owner == driver) && library != NONE && belongs_with(inferrer, library, driver)) {
            tally_add(&work, library, fabs(sample->value));
            tally_add(&busiest, driver, fabs(sample->value));
        }
    }
    if (work.total > 0 && driven.total >= DRIVEN_SHARE * inferrer->whole && work.total >= DRIVEN_PACKAGE * driven.total)
        adopt_driven(inferrer, (FunctionId)tally_top(&busiest).key, &work);
    tally_release(&busiest);
    tally_release(&work);
    tally_release(&driven);
    memory_free(drivers);
}

bool ownership_infer(Inference *inference, Labels *labels, const Attributions *attributions,
                     const FunctionId *innermost, Checkout *checkout)
{
    const Profile *profile = labels->profile;
    Inferrer inferrer = {inference, labels, profile, attributions, &profile->metrics.items[profile->default_metric],
                         innermost, 0};
    bool has_named = false, has_any = false, has_checkout = checkout && checkout->provider.resolve;
    for (FunctionId id = 0; id < profile->functions.count; id++) {
        has_any |= labels->functions[id].origin == ORIGIN_DEPENDENCY;
        has_named |= is_named_library(&inferrer, id);
    }
    if (labels->app_given || (!has_named && !has_checkout))
        return false;
    for (size_t i = 0; i < inferrer.metric->samples.count; i++)
        inferrer.whole += fabs(inferrer.metric->samples.items[i].value);
    if (has_checkout && has_any)
        infer_from_checkout(&inferrer, checkout);
    if (has_checkout)
        infer_from_definitions(&inferrer, checkout);
    if (has_named)
        infer_from_paths(&inferrer);
    if (has_named && inference->packages.strings.count == 0)
        infer_from_drivers(&inferrer);
    return inference->packages.strings.count > 0;
}

void inference_release(Inference *inference)
{
    string_table_release(&inference->packages);
}
