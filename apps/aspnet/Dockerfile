FROM mcr.microsoft.com/dotnet/sdk:10.0 AS build
WORKDIR /source
COPY Program.cs server.csproj ./
RUN dotnet publish --output /server

FROM mcr.microsoft.com/dotnet/aspnet:10.0
COPY --from=build /server /server
ENTRYPOINT ["dotnet", "/server/server.dll"]
