import type { components } from "./schema";

/** The API's schemas, by their names in the OpenAPI file. */
export type Api = components["schemas"];
