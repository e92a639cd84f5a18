#include "widgets/pages/page.hpp"

#include "core/base/named.hpp"

namespace eigenscope::widgets {

#define PAGE(file) PageMaker declare_##file();
#include "widgets/pages/list.inc"
#undef PAGE

const std::vector<PageMaker>& page_makers() {
    static const std::vector<PageMaker> all = {
#define PAGE(file) declare_##file(),
#include "widgets/pages/list.inc"
#undef PAGE
    };
    return all;
}

const PageMaker& find_page(std::string_view name) {
    return find_named(page_makers(), "page", name);
}

} // namespace eigenscope::widgets
