import { defineConfig } from "@playwright/test";

import tests from "./playwright.config.ts";

export default defineConfig(tests, { testMatch: "bench/*.ts", testIgnore: "measuring.ts", workers: 1, timeout: 0 });
