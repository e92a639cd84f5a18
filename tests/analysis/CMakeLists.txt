eigenscope_reference(measures)
eigenscope_test(analysis
    SOURCES cases.cpp changes_test.cpp map_test.cpp measures_test.cpp scores_test.cpp spectrum_test.cpp
    LINKS eigenscope_analysis
    REFERENCES measures)

eigenscope_reference(direct_probe)
eigenscope_test(direct_probe SOURCES direct_probe_test.cpp LINKS eigenscope_analysis REFERENCES direct_probe)

add_library(simulated_studies STATIC simulated_studies.cpp)
eigenscope_defaults(simulated_studies)
target_link_libraries(simulated_studies PUBLIC eigenscope_analysis)
eigenscope_reference(differences)
eigenscope_test(differences SOURCES differences_test.cpp jackknife_test.cpp LINKS simulated_studies REFERENCES differences)

eigenscope_reference(task_kinds DEPENDS workbench.py)
eigenscope_reference(search)
eigenscope_test(task_kinds
    SOURCES search_test.cpp task_kinds_test.cpp
    LINKS eigenscope_analysis
    REFERENCES search task_kinds)
