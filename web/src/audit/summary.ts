import type { Api } from "../api/types";
import { counted, formatCount } from "../lib/format";

export type Entry = Api["AuditEntry"];

/** The label of each audit action. One that a later release adds is shown by its own name. */
export const actionNames = new Map(
  Object.entries({
    read: "Read",
    print: "Read (command line)",
    export: "Export",
    "record.show": "Open a record",
    produce: "Produce",
    upload: "Upload",
    replay: "Replay",
    "sign-in": "Sign in",
    "sign-out": "Sign out",
    "password.change": "Change password",
    "user.add": "Add a user",
    "user.change": "Change a user",
    "user.remove": "Remove a user",
    "token.create": "Create a token",
    "token.revoke": "Revoke a token",
    "search.save": "Save a search",
    "search.replace": "Replace a search",
    "search.delete": "Delete a search",
    "audit.list": "Read the trail",
    "config.reload": "Reload configuration",
    "cluster.list": "List clusters",
    "topic.list": "List topics",
    "topic.show": "Open a topic",
    "serde.list": "List serdes",
    "group.list": "List groups",
    "group.show": "Open a group",
    "subject.list": "List subjects",
    "subject.show": "Open a subject",
    "search.list": "List searches",
    "user.list": "List users",
    "token.list": "List tokens",
    "upload.cancel": "Cancel an upload",
    "session.show": "Check a sign-in",
  }),
);

/** Who did it. A command on the store has no user. */
export function actorOf({ user, via }: Entry): string {
  return user ?? (via === "cli" ? "(command line)" : "(unknown)");
}

/** The gist of an entry. It passes over details that it does not know, as later releases add some. */
export function summaryOf({ cluster, topics, reason, details }: Entry): string {
  const text = (name: string, say: (value: string) => string) => {
    const value = details[name];
    const joined = Array.isArray(value) ? value.join(", ") : value;
    return typeof joined === "string" && joined !== "" && say(joined);
  };
  const count = (name: string, say: (value: number) => string | false) => {
    const value = details[name];
    return typeof value === "number" && say(value);
  };
  return [
    [cluster, topics.join(", ")].filter(Boolean).join(" / "),
    text("to", (topic) => `to ${topic}`),
    reason,
    text("needs", (permission) => `needs ${permission}`),
    text("user", (user) => `for ${user}`),
    count("token", (id) => `token ${id}`),
    count("search", (id) => `search ${id}`),
    text("roles", (roles) => `roles ${roles}`),
    details.setsPassword === true && "sets a password",
    details.unmasked === true && "unmasked",
    count("matched", (matched) => `${formatCount(matched)} matched`),
    count("scanned", (scanned) => `${formatCount(scanned)} scanned`),
    count("skipped", (skipped) => `${formatCount(skipped)} skipped`),
    count("sent", (sent) => `${formatCount(sent)} sent`),
    count("inDoubt", (inDoubt) => inDoubt > 0 && `${formatCount(inDoubt)} in doubt`),
    details.dryRun === true && "dry run",
    text("form", (form) => `as ${form}`),
    text("filterMode", (mode) => `${mode} filter`),
    count("conditions", (conditions) => conditions > 0 && counted(conditions, "condition")),
    text("masks", (masks) => `masks ${masks}`),
    count("entries", (entries) => counted(entries, "entry", "entries")),
    count("times", (times) => counted(times, "time")),
  ]
    .filter(Boolean)
    .join(" · ");
}
