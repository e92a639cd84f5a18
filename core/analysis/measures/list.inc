// The files of this folder that declare measures, in the order of menus.
MEASURES(leading_eigenvalues)
MEASURES(spectrum)
MEASURES(matrix_entropy)
MEASURES(anisotropy)
MEASURES(intrinsic_dimension)
MEASURES(probe_accuracy)
MEASURES(class_geometry)
MEASURES(drift)
