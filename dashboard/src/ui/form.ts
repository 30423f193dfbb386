// A form's values: the collector's, as the page last fetched them, under the reader's edits.
import { useState } from "preact/hooks";
import { type Changer, useChanger } from "../api/change";

/** By the names that the API gives them. A checkbox's is a boolean. */
export type FormValues = Record<string, string | boolean>;

export interface FormState<Values extends FormValues> extends Changer {
  labels: Record<keyof Values, string>;
  values: Values;
  edits: Partial<Values>;
  edit: (name: keyof Values, value: string | boolean) => void;
  /** Like `send`. If that succeeds, the edits give way to the collector's values. */
  save: Changer["send"];
  isEdited: boolean;
  isSaved: boolean;
}

export function useForm<Values extends FormValues>(
  labels: Record<keyof Values, string>,
  stored: Values,
): FormState<Values> {
  const changer = useChanger();
  const [draft, setDraft] = useState<{ edits: Partial<Values>; isSaved?: true }>({ edits: {} });
  const { edits } = draft;

  const save: Changer["send"] = async (endpoint, request) => {
    const reply = await changer.send(endpoint, request);
    // What was typed while the request was under way has not been saved.
    if (reply) setDraft((now) => (now === draft ? { edits: {}, isSaved: true } : now));
    return reply;
  };
  const labelled = (quoted: string, name: string): string =>
    Object.hasOwn(labels, name) ? `“${labels[name as keyof Values]}”` : quoted;

  return {
    ...changer,
    problem: changer.problem?.replace(/^"(\w+)"/, labelled),
    labels,
    values: { ...stored, ...edits },
    edits,
    edit: (name, value) => setDraft((now) => ({ edits: { ...now.edits, [name]: value } })),
    save,
    isEdited: Object.keys(edits).length > 0,
    isSaved: draft.isSaved === true && !changer.busy && changer.problem === undefined,
  };
}
