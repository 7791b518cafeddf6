#pragma once

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <epoxy/gl.h>

namespace framelane::preview {

/// Makes a window's context current on this thread, and lets go of it afterwards so that it can be destroyed.
class CurrentContext {
 public:
  explicit CurrentContext(GLFWwindow* window) { glfwMakeContextCurrent(window); }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() { glfwMakeContextCurrent(nullptr); }
};

}  // namespace framelane::preview
