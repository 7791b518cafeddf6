#include "bindings.hpp"
#include "device_array.hpp"
#include "framelane/error.hpp"

namespace framelane::python {
namespace {

Imports imported;

void look_up_imports() {
  const auto kept = [](nb::object object) { return object.release(); };
  const nb::module_ numpy = nb::module_::import_("numpy");
  const nb::module_ values = nb::module_::import_("framelane._values");
  imported = {.numpy = kept(numpy),
              .numpy_empty = kept(numpy.attr("empty")),
              .frame_class = kept(values.attr("Frame")),
              .make_list = kept(values.attr("make_list")),
              .exchange_name = kept(nb::str("__dlpack_c_exchange_api__"))};
}

template <class Thrown>
nb::handle bind_error(nb::module_& module, const char* name, const char* help, nb::handle base) {
  const std::string full_name = std::string("framelane.") + name;
  PyObject* type = PyErr_NewExceptionWithDoc(full_name.c_str(), help, base.ptr(), nullptr);
  if (type == nullptr) throw nb::python_error();
  module.attr(name) = nb::handle(type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* raised) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Thrown& error) {
          PyErr_SetObject(static_cast<PyObject*>(raised), text_of(error.what()).ptr());
        }
      },
      type);
  return type;
}

void bind_all(nb::module_& module) {
  nb::set_leak_warnings(false);  // A daemon thread keeps its pipeline to the very end.
  look_up_imports();
  const nb::handle error =
      bind_error<Error>(module, "Error", "Anything that went wrong in framelane.", PyExc_Exception);
  bind_error<UsageError>(module, "UsageError", "The request itself is wrong, so trying again cannot help.", error);
  module.attr("__version__") = FRAMELANE_VERSION;
  bind_device_array(module);
  bind_pipeline(module);
  bind_jobs(module);
  bind_reader(module);
}

}  // namespace

const Imports& imports() { return imported; }

}  // namespace framelane::python

NB_MODULE(_core, module) { framelane::python::bind_all(module); }
