#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

namespace eigenscope::spec {

/// What other code may need of a kind of task. It asks for one of these, and never for a kind by its name.
enum class Capability {
    /// Each row has exactly one class, so rows can be drawn, flipped, probed and contrasted by class.
    class_labels,
    /// Each row has any number of named labels.
    label_sets,
    /// Each row's label is a number, so labels are sorted and coloured by value, and have no names.
    numeric_labels,
    /// The head picks one class for each row, so there are an accuracy, a confusion matrix and a positive class.
    class_predictions,
    /// A prediction is right or wrong, rather than near or far.
    right_or_wrong,
    /// Each output gives a probability, and each prediction has a confidence.
    probabilities,
    /// Training can use standardised labels.
    standardising,
    /// The loss can be debiased with a bias-only model's predictions.
    debiasing,
    /// A training loss that halves shows that the model fitted its rows, and not only the distribution of the labels.
    loss_shows_fit,
    /// The kind has no head. Each text is embedded by itself, and the vectors are compared.
    scored_from_vectors,
    /// Each row is a query, and its label names the relevant documents of a corpus.
    documents,
};

/// Declares a kind of task: its name, its capabilities and the words that describe it.
struct TaskTraits {
    /// The name in study files, such as "multi-label".
    std::string name;
    std::set<Capability> capabilities;
    /// The name of the head's only output. It is empty if the head has an output for each label.
    std::string single_output;
    /// The name that `transformers` gives this kind of task.
    std::string problem_type;
    /// What messages call one row's label.
    std::string label_noun = "label";
    /// The name of the baseline that a run must beat, such as "majority class".
    std::string trivial_name;
    /// Completes "A run has failed if it is", as in "within a point of the majority class".
    std::string failure_rule;
    /// How a failed run compares with the trivial baseline.
    std::string failure_comparison = "no better than";
    /// What to check if a head that was trained elsewhere fails.
    std::string head_advice = "Check that head_labels names the checkpoint's outputs in their order.";

    bool has(Capability capability) const { return capabilities.contains(capability); }
    /// Says why `what` does not suit this kind, as in "scl needs classes, and the task is regression".
    std::string refusal(std::string_view what, Capability needed) const;
};

/// Returns all kinds of task, in the order of tasks/list.inc.
std::span<const TaskTraits> task_traits();

/// The kind's position in that list. An empty name means the default kind. Throws InputError, which suggests the
/// closest name, for an unknown one.
std::size_t task_position(std::string_view kind);
const TaskTraits& traits_of(std::string_view kind);

/// The first kind that has the capability, which is the one to use or to advise where only that is needed.
const TaskTraits& first_kind_with(Capability capability);

} // namespace eigenscope::spec
