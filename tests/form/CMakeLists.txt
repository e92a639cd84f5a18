eigenscope_test(form WINDOW
    SOURCES binding_test.cpp check_test.cpp editing_test.cpp files_test.cpp form_fixture.cpp main.cpp retention_test.cpp
    LINKS eigenscope_form)
