#include "work.h"

#include <nanobind/stl/string_view.h>

#include <csignal>
#include <utility>

#include "support/severity.h"

namespace wavelane::python {
namespace {

thread_local Report pending;
unsigned long mainThread = 0;

nb::module_ errors() { return nb::module_::import_("wavelane.errors"); }

nb::object make(const char* type, const Diagnostic& diagnostic, const auto&... more) {
  return errors().attr(type)(nameOf(diagnostic.severity), textOf(diagnostic.message), textOf(diagnostic.file),
                             diagnostic.line, diagnostic.column, textOf(diagnostic.text), more...);
}

void deliverReport() {
  if (pending.findings.empty() && pending.printed.empty()) return;
  const Report report = std::exchange(pending, {});
  nb::list findings;
  for (const Finding& finding : report.findings)
    findings.append(make("Finding", finding, nameOf(finding.kind), finding.count));
  errors().attr("_deliver")(textOf(report.printed), findings);
}

void raiseError(const char* type, const std::exception& error, const auto&... more) {
  const nb::object exception = errors().attr(type)(textOf(error.what()), more...);
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
}

void translate(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const CompileError& error) {
    nb::list diagnostics;
    for (const Diagnostic& diagnostic : error.diagnostics()) diagnostics.append(toPython(diagnostic));
    raiseError("CompileError", error, diagnostics);
  } catch (const InputError& error) {
    raiseError("InputError", error);
  } catch (const DeviceError& error) {
    raiseError("DeviceError", error);
  } catch (const Cancelled& error) {
    raiseError("Cancelled", error);
  } catch (const Error& error) {
    raiseError("Error", error);
  }
}

}  // namespace

void keepReport(Report report) { pending.append(std::move(report)); }

void findMainThread() {
  mainThread = nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
}

void work(const Device& device, std::optional<double> timeout, const std::function<void()>& task) {
  const bool interruptible = PyThread_get_thread_ident() == mainThread;
  std::exception_ptr failure;
  {
    const nb::gil_scoped_release released;
    std::optional<CancelOnInterrupt> interrupts;
    std::optional<Timeout> limit;
    if (interruptible) interrupts.emplace(std::span(&device, 1));
    if (timeout) limit.emplace(device, std::chrono::duration<double>(*timeout));
    try {
      task();
      if (timeout) device.finish();
    } catch (...) {
      failure = std::current_exception();
    }
  }
  // Python's own handler is back, and has yet to hear of it.
  if (interruptible && CancelOnInterrupt::happened()) std::raise(SIGINT);
  if (PyErr_CheckSignals() != 0) {
    pending = {};
    throw nb::python_error();
  }
  deliverReport();
  if (failure) std::rethrow_exception(failure);
}

nb::str textOf(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

nb::object toPython(const Diagnostic& diagnostic) { return make("Diagnostic", diagnostic); }

void translateErrors() { nb::register_exception_translator(translate); }

}  // namespace wavelane::python
