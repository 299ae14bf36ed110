// The ASP.NET Core sample server, with the paths and the log of apps/node. It shuts down as the framework does, and
// SHUTDOWN_TIMEOUT_SECONDS sets HostOptions.ShutdownTimeout.
using System.Globalization;
using System.Runtime.InteropServices;
using System.Text.Json.Nodes;

var port = int.Parse(Environment.GetEnvironmentVariable("PORT") ?? "8080");
var podUid = Environment.GetEnvironmentVariable("POD_UID") ?? "";
var logging = new Lock();
var lines = 0;

// Numbered, so that a reader can tell if a line was lost.
void Log(string type, JsonObject entry)
{
    lock (logging)
    {
        entry["type"] = type;
        entry["line"] = ++lines;
        entry["atMs"] = DateTimeOffset.UtcNow.ToUnixTimeMilliseconds();
        Console.WriteLine(entry.ToJsonString());
    }
}

var builder = WebApplication.CreateEmptyBuilder(new WebApplicationOptions());
builder.WebHost.UseKestrelCore().ConfigureKestrel(kestrel => kestrel.ListenAnyIP(port));
if (Environment.GetEnvironmentVariable("SHUTDOWN_TIMEOUT_SECONDS") is { } timeout)
{
    var seconds = double.Parse(timeout, CultureInfo.InvariantCulture);
    builder.Services.Configure<HostOptions>(host => host.ShutdownTimeout = TimeSpan.FromSeconds(seconds));
}

var app = builder.Build();
// The fix that scenarios/servers/aspnet.yaml tests. Nothing changes until a hook makes that file.
app.Use((context, next) =>
{
    if (File.Exists("/tmp/stopping")) context.Response.Headers.Connection = "close";
    return next(context);
});
app.Run(async context =>
{
    var (request, response) = (context.Request, context.Response);
    response.Headers["x-pod"] = podUid;
    if (request.Path == "/work")
    {
        Log("request", new() { ["id"] = request.Headers["x-request-id"].ToString() });
        await Task.Delay(int.TryParse(request.Query["ms"], out var ms) ? Math.Max(0, ms) : 0, context.RequestAborted);
        await request.Body.CopyToAsync(Stream.Null);
    }
    else if (request.Path != "/ready" && request.Path != "/live")
    {
        Log("not-found", new() { ["path"] = request.Path.Value });
        response.StatusCode = 404;
    }
    var body = $"{response.StatusCode}\n";
    response.ContentLength = body.Length;
    await response.WriteAsync(body);
});

// The host has a handler of its own, which this one only runs beside.
using var signal = PosixSignalRegistration.Create(PosixSignal.SIGTERM, _ => Log("signal", new() { ["signal"] = "SIGTERM" }));
await app.StartAsync();
Log("listening", new() { ["port"] = port, ["pid"] = Environment.ProcessId, ["hasHandler"] = true });
await app.WaitForShutdownAsync();
Log("exit", new() { ["code"] = 0 });
