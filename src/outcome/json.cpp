#include "outcome/json.h"

#include <nlohmann/json.hpp>

#include "support/severity.h"

namespace wavelane {

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

Json jsonOf(const Diagnostic& diagnostic) {
  Json json = {{"severity", nameOf(diagnostic.severity)},
               {"message", diagnostic.message},
               {"file", diagnostic.file},
               {"line", diagnostic.line},
               {"column", diagnostic.column},
               {"text", diagnostic.text}};
  if (!diagnostic.kindName.empty()) json["kind"] = diagnostic.kindName;
  if (const SourceRange& range = diagnostic.range; range.column != 0) {
    json["range"] = {
        {"line", range.line}, {"column", range.column}, {"end_line", range.endLine}, {"end_column", range.endColumn}};
  }
  return json;
}

Json jsonOf(const std::vector<Diagnostic>& diagnostics) {
  Json list = Json::array();
  for (const Diagnostic& diagnostic : diagnostics) list.push_back(jsonOf(diagnostic));
  return list;
}

Json jsonOf(const Finding& finding) {
  Json json = {{"kind", nameOf(finding.kind)}, {"count", finding.count}};
  if (!finding.pipeline.empty()) json.update({{"pipeline", finding.pipeline}, {"dispatch", finding.dispatch}});
  if (finding.binding) json.update({{"set", finding.binding->set}, {"binding", finding.binding->binding}});
  json.update(jsonOf(static_cast<const Diagnostic&>(finding)));
  return json;
}

Json jsonOf(const Outcome& outcome) {
  Json json = {{"ok", outcome.status() == kSuccess}, {"status", static_cast<int>(outcome.status())}};
  if (!outcome.job.empty()) json["job"] = outcome.job;
  if (!outcome.device.empty()) json["device"] = outcome.device;
  if (outcome.errorStatus != kSuccess) json["error"] = outcome.summary();
  json["findings"] = Json::array();
  for (const Finding& finding : outcome.report.findings) json["findings"].push_back(jsonOf(finding));
  json["failures"] = jsonOf(outcome.failures);
  json["printed"] = outcome.report.printed;
  return json;
}

std::string asUtf8(const std::string& text) { return Json::parse(dump(text)); }

}  // namespace wavelane
