import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "../ui/controls";
import { Empty } from "../ui/feedback";

/** Keeps a fault in one screen from blanking the page. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { broken: boolean }> {
  override state = { broken: false };

  static getDerivedStateFromError() {
    return { broken: true };
  }

  override render() {
    if (!this.state.broken) return this.props.children;
    return (
      <Empty
        icon={CircleAlert}
        title="This screen stopped working"
        actions={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        If the server was upgraded while the page was open, reloading is all that it needs.
      </Empty>
    );
  }
}
