eigenscope_library(form HEADERS qt USES base data hub launch spec store study PUBLIC Qt6::Widgets)
