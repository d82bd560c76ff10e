from octoseg.exports import *  # noqa: F403
