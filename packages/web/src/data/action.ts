import { useMutation } from "@tanstack/react-query";
import { useContext, useEffect, useRef } from "react";
import { DoubtContext } from "./live.ts";
import { isTransient } from "./transport.ts";

interface Action<Input> {
  start(input: Input): void;
  isPending: boolean;
  error: Error | null;
}

/** Something that a button has the hub do. */
export function useAction<Input = void>(act: (input: Input) => Promise<unknown>): Action<Input> {
  // A second click comes before the button is drawn as disabled.
  const isRunning = useRef(false);
  const onSettled = (): void => {
    isRunning.current = false;
  };
  const { mutate, reset, isPending, error } = useMutation({ mutationFn: act, onSettled });
  const start = (input: Input): void => {
    if (!isRunning.current) mutate(input);
    isRunning.current = true;
  };

  // That the hub cannot be reached is no longer so once it is back.
  const isLost = useContext(DoubtContext)?.kind === "lost";
  const isFromOutage = isLost && error !== null && isTransient(error);
  const hadOutage = useRef(false);
  useEffect(() => {
    if (hadOutage.current && !isLost) reset();
    hadOutage.current = isFromOutage;
  }, [isLost, isFromOutage, reset]);
  return { start, isPending, error };
}
