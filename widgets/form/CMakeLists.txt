eigenscope_library(form HEADERS qt USES analysis base data hub launch spec store study PUBLIC Qt6::Widgets)
