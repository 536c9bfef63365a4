/* From stored samples to findings and verdicts. A live run and a replay both come through here. */
#pragma once

#include "host/probe/analysis.h"
#include "host/probe/suite.h"

/* Replaces the report's derived values, findings, claims and remarks. Those of probes that the suite lacks
 * are kept. The profile that it returns lives as long as the report. */
DeviceProfile analyze_report(ProbeSuite suite, Report *report);
