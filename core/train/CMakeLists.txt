eigenscope_library(train
    SOURCES batches.cpp devices.cpp head_retraining.cpp inference.cpp loaded_model.cpp method.cpp objective.cpp
            optimiser.cpp saved_tensors.cpp trainer.cpp vector_training.cpp weight_path.cpp
            methods/adapters.cpp methods/contrastive.cpp methods/data_augmentation.cpp methods/head_only.cpp
            methods/interpolation.cpp methods/linear_probing.cpp methods/mixout.cpp methods/r3f.cpp methods/reinit.cpp
            methods/repina.cpp methods/weight_consolidation.cpp
    USES base spec model)
if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(eigenscope_train REUSE_FROM eigenscope_model)
endif()
