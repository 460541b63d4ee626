import { useQuery } from "@tanstack/react-query";
import { Compass, Lock } from "lucide-react";
import { Navigate, Route, Routes, useLocation } from "react-router";
import { clustersQuery, useUser } from "../api/queries";
import { AuditPage } from "../audit/AuditPage";
import { GroupsPage } from "../groups/GroupsPage";
import { MessagesPage } from "../messages/MessagesPage";
import { PreferencesPage } from "../preferences/PreferencesPage";
import { SchemasPage } from "../schemas/SchemasPage";
import { SearchesPage } from "../searches/SearchesPage";
import { TopicsPage } from "../topics/TopicsPage";
import { Empty, Loaded } from "../ui/feedback";
import { Page } from "../ui/layout";
import { UsersPage } from "../users/UsersPage";
import styles from "./App.module.css";
import { ErrorBoundary } from "./ErrorBoundary";
import { Changes } from "./Changes";
import { OfflineNotice } from "./OfflineNotice";
import { paths } from "./paths";
import { Sidebar } from "./Sidebar";

/** Redirects to the first screen that the user's permissions make useful. */
function Home() {
  const { permissions } = useUser();
  const withoutTopics = permissions.includes("audit.read")
    ? paths.audit
    : permissions.includes("admin") && paths.users;
  return (
    <Loaded query={useQuery(clustersQuery)}>
      {([first]) => {
        const to = first ? paths.topics(first.name) : withoutTopics;
        return to ? (
          <Navigate replace to={to} />
        ) : (
          <Page title="Topics">
            <Empty icon={Lock} title="You have access to no cluster">
              An admin can give you a role that reads or writes one.
            </Empty>
          </Page>
        );
      }}
    </Loaded>
  );
}

function NotFound() {
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is no such page" />
    </Page>
  );
}

export function App() {
  const { pathname } = useLocation();
  return (
    <div className={styles.app}>
      <button className={styles.skip} onClick={() => document.querySelector("main")?.focus()}>
        Skip to the content
      </button>
      <Sidebar />
      <main tabIndex={-1} className={styles.main}>
        <div className={styles.notices}>
          <OfflineNotice />
          <Changes />
        </div>
        <ErrorBoundary key={pathname}>
          <Routes>
            <Route path="/" element={<Home />} />
            <Route path="/c/:cluster/topics" element={<TopicsPage />} />
            <Route path="/c/:cluster/topics/:topic" element={<MessagesPage />} />
            <Route path="/c/:cluster/groups" element={<GroupsPage />} />
            <Route path="/c/:cluster/schemas" element={<SchemasPage />} />
            <Route path={paths.searches} element={<SearchesPage />} />
            <Route path={paths.audit} element={<AuditPage />} />
            <Route path={paths.users} element={<UsersPage />} />
            <Route path={paths.preferences} element={<PreferencesPage />} />
            <Route path="*" element={<NotFound />} />
          </Routes>
        </ErrorBoundary>
      </main>
    </div>
  );
}
