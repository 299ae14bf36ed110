/** The script of a diagnosis's `report.html`. Everything except the timelines can be read without it. */
import { mountWhenOpened } from "../mounting.js";
import { mountThemeButton } from "../theme.js";
import { mountFigure } from "./figure.js";

mountWhenOpened(mountFigure);
mountThemeButton();
