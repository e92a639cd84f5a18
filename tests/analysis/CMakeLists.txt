eigenscope_reference(measures)
eigenscope_test(analysis
    SOURCES cases.cpp scores_test.cpp spectrum_test.cpp
    LINKS eigenscope_analysis
    REFERENCES measures)
