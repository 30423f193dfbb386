// The subjects that wait for scans have a collector of their own, so that they run beside the rest.
import { after, before, describe } from "node:test";

import { startCollector } from "../support/collector.mjs";
import { adjustedTests } from "./adjusted.mjs";
import { agreementTests } from "./agreement.mjs";
import { graphTests } from "./graphs.mjs";
import { markTests } from "./marks.mjs";
import { nameTests } from "./names.mjs";
import { withdrawalTests } from "./withdrawals.mjs";

describe("the collector's history", { concurrency: true }, () => {
  const collector = {};
  before(async () => Object.assign(collector, await startCollector()));
  after(() => collector.stop());

  describe("adjusted times", () => adjustedTests(collector));
  describe("every page", () => agreementTests(collector));
  describe("generated graphs", () => graphTests(collector));
  describe("names and order", () => nameTests(collector));
  describe("marks", () => markTests(collector));
  describe("withdrawals", () => withdrawalTests(collector));
});
