import "./ui/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { setNonce } from "get-nonce";
import { Tooltip } from "radix-ui";
import { createRoot } from "react-dom/client";
import { BrowserRouter } from "react-router";
import { queries } from "./api/queries";
import { App } from "./app/App";
import { watchPreferences } from "./lib/preferences";
import { watchSession } from "./session/session";
import { SignInGate } from "./session/SignInGate";
import { Toasts } from "./ui/feedback";
import { watchGestures } from "./ui/gesture";

setNonce(document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")!.content);
watchPreferences();
watchSession();
watchGestures();
// Loads the font early. Otherwise the first rows would ask for it, and be drawn twice.
document.fonts.load('12px "JetBrains Mono"').catch(() => {});

createRoot(document.getElementById("root")!).render(
  <QueryClientProvider client={queries}>
    <Tooltip.Provider delayDuration={400} disableHoverableContent>
      <BrowserRouter>
        <SignInGate>
          <App />
        </SignInGate>
      </BrowserRouter>
      <Toasts />
    </Tooltip.Provider>
  </QueryClientProvider>,
);
