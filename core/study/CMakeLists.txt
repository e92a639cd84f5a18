find_package(tomlplusplus REQUIRED)

eigenscope_library(study
    SOURCES
        contests.cpp
        demo.cpp
        embedding_files.cpp
        engine_pool.cpp
        enrolment.cpp
        estimate.cpp
        key_advice.cpp
        key_wording.cpp
        mirroring.cpp
        model_choice.cpp
        paper_tasks.cpp
        plan.cpp
        process.cpp
        queue.cpp
        reporter.cpp
        results/challenge_tables.cpp
        results/decoupling_tables.cpp
        results/plots.cpp
        results/probing_tables.cpp
        results/ranks.cpp
        results/representation_tables.cpp
        results/retention_tables.cpp
        results/score_tables.cpp
        results/sheet.cpp
        results/similarity_tables.cpp
        results/stages.cpp
        results/summary_tables.cpp
        run_identity.cpp
        run_limit.cpp
        schedule.cpp
        slurm/client.cpp
        slurm/control.cpp
        slurm/ending.cpp
        slurm/job.cpp
        slurm/launch.cpp
        slurm/ledger.cpp
        slurm/reasons.cpp
        slurm/settings.cpp
        slurm/submitter.cpp
        split_export.cpp
        study_reader.cpp
        study_writer.cpp
        table.cpp
        task_data.cpp
        task_rows.cpp
        templates.cpp
        trainer_folder.cpp
        variants.cpp
    USES analysis base data hub spec store text
    PRIVATE tomlplusplus::tomlplusplus)
# Planning is not where the time goes, and this folder compiles much faster so.
target_compile_options(eigenscope_study PRIVATE -O1)
target_precompile_headers(eigenscope_study PRIVATE <algorithm> <filesystem> <fmt/format.h> <functional> <map> <set> <variant>)
eigenscope_embed(eigenscope_study demo_study demo.toml)
