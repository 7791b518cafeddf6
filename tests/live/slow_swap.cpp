// Preloaded, it makes each buffer swap block for SWAP_MS milliseconds, as a driver's may.

#include <dlfcn.h>

#include <chrono>
#include <cstdlib>
#include <string>
#include <thread>

extern "C" void glfwSwapBuffers(void* window) {  // NOLINT(readability-identifier-naming)
  static const auto swap = reinterpret_cast<void (*)(void*)>(dlsym(RTLD_NEXT, "glfwSwapBuffers"));
  const char* delay = std::getenv("SWAP_MS");
  std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(delay != nullptr ? delay : "100")));
  swap(window);
}
