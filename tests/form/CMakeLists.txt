find_package(Qt6 REQUIRED COMPONENTS Test Widgets)

eigenscope_test(form OWN_MAIN
    SOURCES binding_test.cpp check_test.cpp editing_test.cpp files_test.cpp form_fixture.cpp main.cpp
    LINKS eigenscope_form Qt6::Test)
target_precompile_headers(form_tests PRIVATE form_fixture.hpp)
set_target_properties(form_tests PROPERTIES UNITY_BUILD ON)
