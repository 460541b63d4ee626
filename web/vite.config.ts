/// <reference types="vitest/config" />
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // The content security policy allows no data: URL.
  build: { assetsInlineLimit: 0, reportCompressedSize: false, chunkSizeWarningLimit: 1000 },
  // Generous, for a busy machine.
  test: { testTimeout: 120_000 },
  server: { proxy: { "/api": { target: process.env.SLUICE_SERVER ?? "http://127.0.0.1:8080" } } },
});
