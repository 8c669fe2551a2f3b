import { useLayoutEffect, useState } from "preact/hooks";
import { switchTheme } from "../../reports/html/app/theme.js";
import type { Catalogue } from "../protocol.js";
import { useAnswer } from "./api.js";
import { Course } from "./course/course.js";
import { Exercises } from "./exercises/exercises.js";
import { Notice } from "./notice.js";
import { Playground } from "./playground/playground.js";

const PAGES = { course: "Course", playground: "Playground", exercises: "Exercises" };

interface Route {
  page: string;
  item: string | undefined;
  query: string;
  /** Counts navigations, since the playground rewrites its address without one. */
  visit: number;
}

/** `#/page/item?query`. In the hash, so that a static host needs no rules. */
function routeAt(visit: number): Route {
  const [, page, item, query = ""] = /^#\/([^/?]*)\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { page: page || "course", item: item || undefined, query, visit };
}

function Page({ catalogue, route: { page, item, query, visit } }: { catalogue: Catalogue; route: Route }) {
  if (page === "course") return <Course catalogue={catalogue} id={item} />;
  if (!Object.hasOwn(PAGES, page)) return <Notice title="There is no such page">Pick one of the three above.</Notice>;
  if (catalogue.mode === "exported") {
    return (
      <Notice title="This needs the live workshop">
        This copy has only the recorded lessons. For the {page}, run <code>locklab workshop</code> on your own machine.
      </Notice>
    );
  }
  if (page === "exercises") return <Exercises catalogue={catalogue} id={item} />;
  return <Playground key={visit} catalogue={catalogue} query={query} />;
}

export function App() {
  const { answer: catalogue, error } = useAnswer<Catalogue>("catalogue.json");
  const [route, setRoute] = useState(routeAt(0));
  const [isProjected, setProjected] = useState(new URLSearchParams(location.search).has("projector"));
  useLayoutEffect(() => addEventListener("hashchange", () => setRoute(({ visit }) => routeAt(visit + 1))), []);
  useLayoutEffect(() => void document.documentElement.classList.toggle("projector", isProjected), [isProjected]);
  return (
    <>
      <header class="bar">
        <b>locklab workshop</b>
        <nav aria-label="Pages">
          {Object.entries(PAGES).map(([page, name]) => (
            <a key={page} href={`#/${page}`} aria-current={page === route.page ? "page" : undefined}>
              {name}
            </a>
          ))}
        </nav>
        <button type="button" aria-pressed={isProjected} onClick={() => setProjected(!isProjected)}>
          Projector
        </button>
        <button type="button" onClick={switchTheme}>
          Light or dark
        </button>
      </header>
      <main>
        {error && <Notice title="The workshop could not be loaded">{error}</Notice>}
        {catalogue && <Page catalogue={catalogue} route={route} />}
      </main>
    </>
  );
}
