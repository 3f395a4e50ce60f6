#include "errors.h"

#include <nanobind/stl/string_view.h>

#include "gil.h"
#include "support/severity.h"

namespace wavelane::python {
namespace {

nb::object callFromErrors(const char* name, const auto&... arguments) {
  const nb::object function = nb::module_::import_("wavelane.errors").attr(name);
  return callPython(function, arguments...);
}

nb::object make(const char* type, const Diagnostic& diagnostic, const auto&... more) {
  return callFromErrors(type, nameOf(diagnostic.severity), textOf(diagnostic.message), textOf(diagnostic.file),
                        diagnostic.line, diagnostic.column, textOf(diagnostic.text), more...);
}

void raiseError(const char* type, const std::exception& error, const auto&... more) {
  const nb::object exception = callFromErrors(type, textOf(error.what()), more...);
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
}

void translate(const std::exception_ptr& thrown, void*) {
  // This is no C++ exception, but the end of a daemon thread in a place that gil.h does not cover.
  if (!thrown) sleepForEver();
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

nb::str textOf(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

nb::object toPython(const Diagnostic& diagnostic) {
  const auto [line, column, endLine, endColumn] = diagnostic.range;
  const nb::object range = column != 0 ? callFromErrors("SourceRange", line, column, endLine, endColumn) : nb::none();
  return make("Diagnostic", diagnostic, textOf(diagnostic.kindName), range);
}

void deliver(const Report& report) {
  if (report.findings.empty() && report.printed.empty()) return;
  nb::list findings;
  for (const Finding& finding : report.findings)
    findings.append(make("Finding", finding, nameOf(finding.kind), nb::none(), finding.count));
  callFromErrors("_deliver", textOf(report.printed), findings);
}

void translateErrors() { nb::register_exception_translator(translate); }

}  // namespace wavelane::python
