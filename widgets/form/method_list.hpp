#pragma once

#include "core/study/file/study_file.hpp"
#include "widgets/form/draft.hpp"

#include <QWidget>

class QCheckBox;
class QVBoxLayout;

namespace eigenscope::form {

class MethodCard;

/// A check box for every declared method, above a card for each [[method]] of the study.
class MethodList : public QWidget {
public:
    MethodList(Draft& draft, const std::vector<study::MethodEntry>& methods);

    std::vector<study::MethodEntry> methods() const;

private:
    std::vector<MethodCard*> cards() const;
    MethodCard* insert(const study::MethodEntry& entry, int position);
    void tick(const std::string& name);
    void untick(const std::string& name);
    void duplicate(study::MethodEntry entry);
    void update_boxes();

    Draft& draft_;
    QVBoxLayout* column_;
    std::map<std::string, QCheckBox*> boxes_;
};

} // namespace eigenscope::form
