#include "tests/support/profiles.h"

TEST(equal_stacks_add_up)
{
    Profile profile = profile_from_text("main;work 2\nmain 1\nmain;work 3\n");
    assert_stacks(&profile, "main 1\nmain;work 5\n");
    profile_release(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(equal_stacks_add_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
