// One collector serves all the subjects in this folder that leave it running.
import { after, before, describe } from "node:test";

import { startCollector } from "../support/collector.mjs";
import { accessTests } from "./access.mjs";
import { adminTests } from "./admin.mjs";
import { archiveTests } from "./archives.mjs";
import { buildsTests } from "./builds.mjs";
import { checkTests } from "./checks.mjs";
import { commandTests } from "./commands.mjs";
import { findingTests } from "./findings.mjs";
import { fuzzTests } from "./fuzz.mjs";
import { gateTests } from "./gates.mjs";
import { liveTests } from "./live.mjs";
import { malformedTests } from "./malformed.mjs";
import { overviewTests } from "./overview.mjs";
import { retentionTests } from "./retention.mjs";
import { trendTests } from "./trends.mjs";
import { uploadTests } from "./uploads.mjs";
import { walkTests } from "./walk.mjs";
import { webhookTests } from "./webhook.mjs";

describe("the collector", () => {
  const collector = {};
  before(async () => Object.assign(collector, await startCollector()));
  after(() => collector.stop());

  describe("uploads", () => uploadTests(collector));
  describe("access", () => accessTests(collector));
  describe("trends", () => trendTests(collector));
  describe("what the dashboard reads", () => overviewTests(collector));
  describe("findings", () => findingTests(collector));
  describe("the webhook", () => webhookTests(collector));
  describe("checks", () => checkTests(collector));
  describe("what a gate needs", () => gateTests(collector));
  describe("upload and check", () => commandTests(collector));
  describe("token and project", () => adminTests(collector));
  describe("a live run", () => liveTests(collector));
  describe("tables of builds", () => buildsTests(collector));
  describe("the archive of builds", () => archiveTests(collector));
  describe("every route", () => walkTests(collector));
  describe("keeping data", () => retentionTests(collector));
  describe("malformed requests", () => malformedTests(collector));
  describe("fuzzed requests", () => fuzzTests(collector));
});
