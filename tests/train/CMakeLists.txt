eigenscope_reference(training DEPENDS checkpoints.py objectives.py streams.py tiny_models.py)
eigenscope_test(train
    SOURCES graphs_test.cpp harness.cpp head_test.cpp losses_test.cpp memory_test.cpp methods_test.cpp
            pairs_test.cpp precision_test.cpp progress_test.cpp recorded_graph.cpp trainer_test.cpp
    LINKS eigenscope_run engine_test_support REFERENCES training checkpoints families task_kinds)
