// The files of this folder that declare a projection, in the order of menus. The first is the default.
PROJECTION(tsne)
PROJECTION(umap)
PROJECTION(pca)
