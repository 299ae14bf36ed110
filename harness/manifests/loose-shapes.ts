/** For Kubernetes objects, of which we read a few fields. Any other passes unseen, and a null is as good as a list left out. */
import { z } from "zod";
import { expecting } from "../scenario/fields.js";

export const object = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$loose> =>
  z.looseObject(shape, expecting("a map"));

export const list = <Item extends z.ZodType>(item: Item): z.ZodOptional<z.ZodNullable<z.ZodArray<Item>>> =>
  z.array(item, expecting("a list")).nullish();
