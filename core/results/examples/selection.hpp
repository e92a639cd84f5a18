#pragma once

#include "core/results/recipes/figure_spec.hpp"
#include "core/results/runs/source.hpp"

// What the maps say of some chosen examples. Call these functions on a worker thread.
namespace eigenscope::results {

struct SelectionSummary {
    struct Model {
        std::string label;
        /// The task's metric on the selection, as the mean over seeds. It is NaN if the model has no predictions.
        double score = store::undefined;
        /// The mean cosine distance within the selection, as a share of that among all rows on the map. It is near 0
        /// for a tight cluster, and near 1 for rows drawn at random.
        double spread = store::undefined;
    };

    std::vector<std::pair<std::string, std::size_t>> labels;
    std::vector<std::string> words;
    const analysis::QuantityInfo* metric = nullptr;
    /// The pre-trained model if there is one, and then each ticked method.
    std::vector<Model> models;
};

/// `map` gives the split, step, layer, pooling and rows. The examples are in ascending order.
SelectionSummary summarise_selection(const Source& source, const PanelSpec& map,
                                     const std::vector<std::int64_t>& examples);

/// The maps of the pre-trained model, if there is one, and of one run of each ticked method, with their labels. They
/// are like `map` in all else.
std::vector<std::pair<std::string, PanelSpec>> maps_like(const Source& source, const PanelSpec& map);

/// The ten nearest examples by cosine among the vectors at `address`. The list is empty if those lack the example.
std::vector<std::int64_t> nearest_examples(const Source& source, const VectorAddress& address, std::int64_t example);
std::vector<std::int64_t> nearest_examples(const Source& source, const VectorAddress& address,
                                           std::span<const float> vector);

} // namespace eigenscope::results
