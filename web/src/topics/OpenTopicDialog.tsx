import { useState } from "react";
import { useNavigate } from "react-router";
import { queries, topicQuery } from "../api/queries";
import { paths } from "../app/paths";
import { Field, Input } from "../ui/controls";
import { FormDialog } from "../ui/FormDialog";

/** The way to a topic that the user may write to but not read, which is never listed. */
export function OpenTopicDialog({ cluster, onClose }: { cluster: string; onClose: () => void }) {
  const [name, setName] = useState("");
  const navigate = useNavigate();
  const open = async () => {
    const topic = await queries.fetchQuery(topicQuery(cluster, name.trim()));
    await navigate(paths.messages(cluster, topic.name));
  };
  return (
    <FormDialog
      title="Open a topic by its name"
      description="A topic that you may write to, but not read, is not in the list."
      verb="Open"
      action={open}
      onClose={onClose}
      fields={() => (
        <Field label="Topic">
          <Input
            required
            pattern=".*[^\s.].*"
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        </Field>
      )}
    />
  );
}
