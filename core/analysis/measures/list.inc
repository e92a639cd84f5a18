// The files of this folder that declare measures, in the order of menus.
MEASURES(leading_eigenvalues)
MEASURES(spectrum)
MEASURES(matrix_entropy)
MEASURES(intrinsic_dimension)
MEASURES(class_geometry)
MEASURES(drift)
