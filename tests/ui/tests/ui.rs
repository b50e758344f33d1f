#[test]
fn each_misuse_gives_its_own_error_and_no_other() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
