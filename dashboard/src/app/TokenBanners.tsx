// Says when a token that the tab holds is not the one in use.
import type { JSX } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { api, type ApiError, call, UNAUTHORIZED } from "../api/client";
import { CallerContext, may } from "../api/session";
import { type Caller, SCOPES } from "../api/types";
import { Banner } from "../ui/states";
import type { Tokens } from "./tokens";

interface Props {
  tokens: Tokens;
  project?: string;
}

export function TokenBanners({ tokens, project }: Props): JSX.Element {
  const { refused, spare } = tokens;
  return (
    <>
      {refused && (
        <Banner>
          <span>
            The {refused.isSaved ? "saved" : "link's"} token is unknown or was revoked, so this page
            does without it.
          </span>
          <button onClick={refused.forget}>Forget it</button>
        </Banner>
      )}
      {spare && <Offer key={spare} tokens={tokens} project={project} spare={spare} />}
    </>
  );
}

/** There is none unless the link's token may do more here than the saved one. */
function Offer({ tokens, project, spare }: Props & { spare: string }): JSX.Element | null {
  const own = useContext(CallerContext);
  const [offered, setOffered] = useState<Caller>();
  useEffect(() => {
    call(api.caller(), spare).then(setOffered, (error: unknown) => {
      if ((error as ApiError).status === UNAUTHORIZED) tokens.refuse(spare);
    });
  }, []);

  if (!own || !offered) return null;
  const adds = (where?: string): boolean =>
    SCOPES.some((scope) => may(offered, scope, where) && !may(own, scope, where));
  if (!adds(project) && !adds()) return null;
  return (
    <Banner>
      <span>
        You are using your saved token. The link brought another, with the {offered.scope} scope.
      </span>
      <button onClick={tokens.switchToSpare}>Use the link's token</button>
    </Banner>
  );
}
