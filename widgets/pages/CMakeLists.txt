eigenscope_library(pages HEADERS qt USES analysis base evaluation launch plot results spec store study)
