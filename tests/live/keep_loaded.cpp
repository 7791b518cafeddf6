// Preloaded, it keeps libraries from being unloaded. What the globals of Mesa's driver hold would count as leaked
// once it was gone, under no name that could be suppressed.

extern "C" int dlclose(void* /*library*/) { return 0; }
