# Rscript lidr_trees.R FOLDER SCAN...
# Writes each scan's tree ids, a point a line, for each algorithm, window and canopy model.
suppressMessages(library(lidR))
options(lidR.progress = FALSE)
arguments <- commandArgs(trailingOnly = TRUE)

for (path in arguments[-1]) {
  cloud <- suppressWarnings(readLAS(path, select = "xyzc"))
  if (any(cloud$Classification == LASGROUND)) {
    cloud <- suppressWarnings(normalize_height(cloud, knnidw()))
  } else {
    cloud$Z <- cloud$Z - min(cloud$Z)
  }
  highest <- rasterize_canopy(filter_poi(cloud, Classification != LASLOWPOINT), 0.5, p2r(0.3))
  canopies <- list(raw = highest, smoothed = terra::focal(highest, 3, mean, na.rm = TRUE))
  for (surface in names(canopies)) for (window in 3:5) {
    tops <- locate_trees(canopies[[surface]], lmf(window))
    for (algorithm in c("dalponte2016", "silva2016")) {
      ids <- segment_trees(cloud, get(algorithm)(canopies[[surface]], tops))$treeID
      ids[is.na(ids)] <- 0L
      name <- paste(basename(path), algorithm, window, surface)
      writeLines(as.character(ids), file.path(arguments[1], name))
    }
  }
}
