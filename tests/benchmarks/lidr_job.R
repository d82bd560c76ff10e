# Rscript lidr_job.R SCAN OUTPUT
# Labels the trees of a scan, and prints the seconds that went on heights above the ground.
suppressMessages(library(lidR))
options(lidR.progress = FALSE)
set_lidr_threads(0)
arguments <- commandArgs(trailingOnly = TRUE)

cloud <- suppressWarnings(readLAS(arguments[1]))
seconds <- system.time(cloud <- suppressWarnings(normalize_height(cloud, knnidw())))
canopy <- rasterize_canopy(cloud, 0.5, p2r(0.3))
cloud <- segment_trees(cloud, silva2016(canopy, locate_trees(canopy, lmf(4))))
writeLAS(cloud, arguments[2])
cat("\n", seconds[["elapsed"]], "\n")
