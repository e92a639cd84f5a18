#pragma once

#include "core/spec/methods.hpp"
#include "core/study/file/study_file.hpp"
#include "widgets/form/field_grid.hpp"

// Fields that are generated from the declarations in core/spec.
namespace eigenscope::form {

using Declarations = std::function<std::vector<spec::Parameter>(const spec::ModelConfig&)>;

struct ParameterFieldOptions {
    /// Selects the keys that get a field. If it is empty, every key gets one.
    std::function<bool(const std::string& key)> wanted;
    /// If not empty, the placeholder of every field, in place of the parameter's default.
    std::string placeholder;
    /// The method that these parameters belong to, if any. One parameter's default may depend on another's value.
    const spec::Method* method = nullptr;
};

/// A field for each parameter, in which a list is a grid. Limits and defaults follow the study's models.
std::vector<Field*> add_grid_fields(FieldGrid& fields, const Declarations& declarations, study::Grid& values,
                                    const ParameterFieldOptions& options = {});

/// A field for each parameter of a table that takes no grids and does not depend on the model.
void add_value_fields(FieldGrid& fields, const std::vector<spec::Parameter>& parameters, spec::Values& values);

} // namespace eigenscope::form
