// The question that comes before whatever cannot be undone.
import { type ComponentChildren, render } from "preact";
import { Button } from "./controls";

interface Question {
  title: string;
  /** What will be lost. */
  loss: ComponentChildren;
  /** The label of the button that agrees. */
  action: string;
}

/** Resolves to whether the reader agreed. Cancel has the focus, so a held Enter key does not. */
export function ask({ title, loss, action }: Question): Promise<boolean> {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  const cancel = (): void => dialog.close();
  dialog.className = "card question";
  dialog.setAttribute("aria-label", title);
  render(
    <>
      <h2>{title}</h2>
      <div>{loss}</div>
      <div class="controls">
        <Button onClick={cancel}>Cancel</Button>
        <Button class="worse toned" onClick={() => dialog.close(action)}>
          {action}
        </Button>
      </div>
    </>,
    dialog,
  );
  dialog.showModal();
  addEventListener("hashchange", cancel);
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      removeEventListener("hashchange", cancel);
      dialog.remove();
      resolve(dialog.returnValue === action);
    });
  });
}
