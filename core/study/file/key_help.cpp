#include "core/study/file/key_help.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>

namespace eigenscope::study {
namespace {

std::vector<KeyHelp> top_level_help() {
    return {
        {"name", "the file's name",
         "The study's name in the workspace. A launch replaces the stored study of that name"},
        {"model", "",
         "The model to fine-tune, as a Hugging Face id with an optional @revision, or as a folder. Give a list to "
         "compare models"},
        {"seeds", "`[1]`",
         "Every setting is trained once with each seed. A seed sets the head's initial weights, the batch order and "
         "dropout"},
        {"select", "all grids",
         "The keys whose best value is chosen on held-out rows. Every value of the other grids is reported"},
        {"select_seeds", "all seeds",
         "The seeds that try every value of a grid. The other seeds train only the chosen setting"},
        {"select_by", "`score`",
         "How a grid's value is chosen. With score, the best held-out score wins. With retention, the winner keeps "
         "most on the general set's held-out rows, among the values within a point of that score"},
        {"successful_seeds", "", "Adds seeds until this many runs have not failed"},
        {"max_seeds", "3 × `successful_seeds`", "Stops adding seeds once there are this many"},
        {"baseline", "`std`, or else the first", "The method, by name or title, that the others are compared with"},
        {"probe", "`false`",
         "Also probes each fine-tuned encoder on the study's other tasks that are fine-tuned on, and not only on its "
         "retention tasks"},
        {"probe_train_size", "`1000`",
         "The maximum number of training rows that a linear probe is fitted on. With 0, no retention task is probed"},
        {"trained_probe", "`false`",
         "Also probes with a linear layer that is trained by AdamW, as the REPINA paper does"},
        {"decouple", "`false`",
         "Trains fresh heads on each frozen encoder, to split the gap on a challenge set between the classifier and "
         "the representation"},
        {"retrain_learning_rate", "the head's rate", "The peak learning rate of the heads that decouple trains"},
        {"direct_probe", "`false`", "Counts DirectProbe's clusters in each run's final embeddings"},
        {"jobs", "1 on the CPU, up to 4 on a GPU",
         "The number of runs that train at once on the CPU, whose cores they share, or on each GPU"},
        {"on", "`\"local\"`", "Where to train: local, slurm, ssh:HOST[:FOLDER] or slurm:HOST[:FOLDER]"},
        {"data_folder", "download",
         "Where to look for the files of built-in tasks. It may be GLUE's root folder or one task's folder"},
    };
}

std::vector<KeyHelp> task_help() {
    return {
        {"name", "", "A built-in task from the catalogue, or any name if you give your own files"},
        {"kind", "`classification`",
         "Whether each row's label is a class (classification), a number (regression) or a set of classes "
         "(multi-label), or whether an embedding model is trained or scored on queries with documents (retrieval) or "
         "on scored pairs (similarity). Pairs without labels, and retention tasks, are recognised from their files"},
        {"train", "",
         "The training data, as a file or a folder per class, which may be inside an archive. It is optional if every "
         "method has epochs = 0"},
        {"eval", "", "The evaluation data, in any of the same formats"},
        {"eval_fraction", "",
         "If there is no evaluation file, this share of the training file is split off for evaluation"},
        {"no_labels", "`false`", "Reads only the texts. It is for a study that only compares tuned models"},
        {"metric", "the kind's first", "The score that tables show, and that is used to choose among settings"},
        {"positive", "the second of two classes", "The class whose F1 is reported"},
        {"failure_threshold", "the trivial baseline",
         "A run that scores at or below this has failed. Give a fraction, or \"paper\" for the REPINA paper's "
         "threshold"},
        {"group", "GLUE or non-GLUE", "Tables average the scores of tasks in the same group"},
        {"label_map", "", "Renames labels as the training and evaluation files are read, which can also merge classes"},
        {"head_labels", "matched by name",
         "The task's label for each output of a fine-tuned checkpoint's head, in order"},
        {"train_size", "all rows",
         "The size of a stratified subset of the training rows; 0 uses all rows. List several sizes to try each"},
        {"per_class", "",
         "The number of training rows for each class, instead of a total. List several numbers to try each"},
        {"label_noise", "`0`",
         "The share of training rows that get a wrong class, drawn uniformly. List several shares to try each"},
        {"data_seed", "`0`", "The seed that draws the splits, subsets and label noise. List several seeds to try each"},
        {"holdout_size", "from unused rows",
         "The number of training rows that are set aside for choosing among settings and for early stopping"},
        {"eval_size", "all rows", "The size of a stratified subset of the evaluation rows"},
        {"group_by", "", "Rows with the same value in this column are kept together whenever the data are split"},
        {"drop_duplicates", "`false`",
         "Keeps only the first of identical texts, and never trains on a text that is also evaluated on"},
        {"breakdown", "",
         "Columns of the evaluation rows to break accuracy down by. Their values will appear in the report"},
        {"fine_tune", "`true`",
         "If false, this is a retention task: something that the model must still do, which is scored before and after "
         "every run. It may also serve as another task's split"},
        {"query_prompt", "the checkpoint's",
         "A text that is put before each query of a retrieval task, or before both texts of a similarity task"},
        {"document_prompt", "the checkpoint's", "A text that is put before each document of a retrieval task"},
        {"corpus_size", "all documents",
         "The number of documents that a retrieval task searches: the relevant ones, and a random sample of the rest. "
         "For texts with classes, the default is 20 of each class"},
    };
}

std::vector<KeyHelp> reading_help() {
    return {
        {"text", "guessed",
         "The column that holds the texts, or two columns for text pairs, by name or by position from 1. title+body "
         "joins two columns into one text. In retrieval, any columns after the query and the document are hard "
         "negatives"},
        {"label", "guessed", "The column that holds the labels, by name or by position from 1"},
        {"label_columns", "guessed", "For a multi-label task, one column of 1s and 0s for each label"},
        {"header", "guessed", "Whether a table's first row names its columns"},
        {"quoted", "guessed", "Whether quotes enclose cells, as in CSV, or are plain text, as in GLUE"},
        {"encoding", "detected", "The character encoding of a text file, such as windows-1250"},
        {"sheet", "the first", "The sheet to read from an Excel workbook, by name or by position from 1"},
        {"missing_label", "", "Values that mark a row as unlabelled, besides the usual ones"},
        {"keep_label", "", "Real classes or scores, such as NA, that would otherwise be read as missing labels"},
        {"decimal", "guessed",
         "The decimal mark of numeric labels, point or comma. The other mark then separates thousands"},
        {"whole_labels", "`false`", "Reads a cell such as a|b as one class, rather than as several labels"},
        {"skip_bad_rows", "`false`",
         "Skips and counts the rows that cannot be read, instead of stopping with an error"},
    };
}

std::vector<KeyHelp> further_split_help() {
    return {
        {"path", "", "The data file that holds the split's rows"},
        {"task", "the split's name",
         "Instead of a file, uses the evaluation rows of another task in the study or the catalogue"},
        {"size", "all rows", "The maximum number of rows to evaluate on"},
        {"label_map", "matched by name", "Maps the task's labels to the split's labels, where they differ"},
        {"merge", "`argmax`",
         "How to predict when several of the task's labels map to one. With argmax the largest output decides, and "
         "with sum their probabilities are added"},
        {"breakdown", "the task's", "Columns to break accuracy down by. Their values will appear in the report"},
    };
}

std::vector<KeyHelp> method_help() {
    return {
        {"name", "", "The name of a built-in method"},
        {"title", "the method's", "The method's name in tables and legends"},
        {"tasks", "all",
         "The tasks to run this method on. List the method again to use different settings on other tasks"},
        {"models", "all", "The models to run this method on"},
        {"select", "the study's", "The keys of this method whose best value is chosen on held-out rows"},
    };
}

std::vector<KeyHelp> imported_run_help() {
    return {
        {"path", "", "The Trainer's output folder, which holds the checkpoint-N folders"},
        {"tuned", "",
         "In place of path, any model to compare with the base: a hub id, a folder, an adapter or a Trainer's folder. "
         "It needs no seed, and no head that suits the task"},
        {"method", "", "Your name for the method, in tables and legends"},
        {"seed", "", "The seed that the run was trained with"},
        {"model", "the only model", "Which of the study's models the run started from"},
        {"task", "the only task", "Which of the study's tasks the run was trained on"},
        {"head_labels", "matched by name", "The task's label for each output of the classification head, in order"},
        {"checkpoint", "the one that the Trainer kept", "The checkpoint to score: best, last or a step number"},
    };
}

std::vector<KeyHelp> storage_help() {
    return {
        {"layers", "the regularised layer", "The layers whose vectors are stored, in addition to the top layer"},
        {"scratch", "the run's folder", "The folder in which unfinished runs keep their checkpoints"},
    };
}

std::vector<KeyHelp> slurm_help() {
    return {
        {"partition", "the cluster's", "The Slurm partition to submit to. Separate several with commas"},
        {"gpus", "none", "The GPU for each run: 1, or a type and a count such as a100:1"},
        {"cpus", "the partition's", "The number of CPU cores for each run, which uses one thread per core"},
        {"memory", "the partition's", "The memory to request for each run, such as 16G"},
        {"time", "the partition's",
         "Each job's time limit, as minutes, H:MM:SS or D-HH:MM. A longer run saves a checkpoint and is requeued"},
        {"concurrency", "no limit", "The maximum number of this study's runs that train at once"},
        {"max_submitted", "no limit",
         "The maximum number of this study's jobs in the queue, two of which are kept for follow-up jobs. The "
         "remaining runs are submitted later"},
        {"checkpoint_seconds", "120, or a quarter of a short `time`",
         "How many seconds before the time limit a run starts to save its checkpoint"},
        {"options", "",
         "Further options for sbatch in their long form, such as --account=NAME. Options that name, order or redirect "
         "jobs are refused"},
    };
}

} // namespace

const std::vector<KeyHelp>& described_keys(KeyTable table) {
    static const std::map<KeyTable, std::vector<KeyHelp>> all = {
        {KeyTable::top_level, top_level_help()}, {KeyTable::task, task_help()},
        {KeyTable::reading, reading_help()},     {KeyTable::further_split, further_split_help()},
        {KeyTable::method, method_help()},       {KeyTable::imported_run, imported_run_help()},
        {KeyTable::storage, storage_help()},     {KeyTable::slurm, slurm_help()},
    };
    return all.at(table);
}

const std::string& key_help(KeyTable table, std::string_view key) {
    for (const auto* keys : {&described_keys(table), &described_keys(KeyTable::reading)}) {
        if (const auto found = std::ranges::find(*keys, key, &KeyHelp::name); found != keys->end()) {
            return found->help;
        }
    }
    throw std::logic_error(fmt::format("the study key {} has no help", key));
}

} // namespace eigenscope::study
