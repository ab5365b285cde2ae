/* A valid library that is no adapter. */
__attribute__((visibility("default"))) int something_else;
