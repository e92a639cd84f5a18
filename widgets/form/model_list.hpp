#pragma once

#include "widgets/form/draft.hpp"

#include <QWidget>

class QVBoxLayout;

namespace eigenscope::form {

class ModelRow;

/// The study's models, one a row.
class ModelList : public QWidget {
public:
    ModelList(Draft& draft, const std::vector<std::string>& models);

    /// Empty rows are left out.
    std::vector<std::string> models() const;
    /// Whether a name is being typed. The hub is asked only about finished names, never about each letter of one.
    bool typing() const;

private:
    ModelRow* add_row(const std::string& model);

    Draft& draft_;
    QVBoxLayout* column_;
    std::vector<ModelRow*> rows_;
    int added_ = 0;
};

} // namespace eigenscope::form
