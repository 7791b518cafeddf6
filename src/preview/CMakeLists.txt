find_package(PkgConfig REQUIRED)
target_sources(framelane_core PRIVATE preview.cpp)

if(FRAMELANE_WINDOW)
  pkg_check_modules(framelane_Window REQUIRED IMPORTED_TARGET GLOBAL imgui glfw3>=3.3 epoxy)
  target_sources(framelane_core PRIVATE
    window/painter.cpp window/pane.cpp window/sliders.cpp window/viewer.cpp window/window.cpp)
  target_link_libraries(framelane_core PRIVATE PkgConfig::framelane_Window)
  set_property(SOURCE preview.cpp TARGET_DIRECTORY framelane_core APPEND PROPERTY COMPILE_DEFINITIONS FRAMELANE_WINDOW)
endif()

if(FRAMELANE_PAGE)
  pkg_check_modules(framelane_httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
  pkg_check_modules(framelane_json REQUIRED IMPORTED_TARGET GLOBAL nlohmann_json)
  file(READ page/page.html html)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.html)
  file(CONFIGURE OUTPUT page_html.cpp @ONLY CONTENT [[
#include "preview/page/html.hpp"

const std::string_view framelane::preview::page_html = R"embedded(@html@)embedded";
]])
  target_sources(framelane_core PRIVATE page/channel.cpp page/page.cpp ${CMAKE_CURRENT_BINARY_DIR}/page_html.cpp)
  target_link_libraries(framelane_core PRIVATE PkgConfig::framelane_httplib PkgConfig::framelane_json)
  set_property(SOURCE preview.cpp TARGET_DIRECTORY framelane_core APPEND PROPERTY COMPILE_DEFINITIONS FRAMELANE_PAGE)
endif()
