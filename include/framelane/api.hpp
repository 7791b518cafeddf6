#pragma once

/// Marks what the shared library exports.
#define FRAMELANE_API __attribute__((visibility("default")))
